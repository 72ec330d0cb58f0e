"use strict";

// The bytes of a file that the page holds, gzipped and in base 64.
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = async () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await unpack(button.dataset.packed).blob());
    link.download = button.dataset.download;
    link.click();
  };
}

const dialog = document.getElementById("enlarged");
dialog.onclick = () => dialog.close();
for (const button of document.querySelectorAll(".enlarge")) {
  button.onclick = () => {
    dialog.querySelector("img")?.remove();
    dialog.append(button.querySelector("img").cloneNode());
    dialog.showModal();
    dialog.scrollTo(0, 0);
  };
}

for (const wide of document.querySelectorAll(".wide")) {
  const box = wide.querySelector(".scroll");
  const mark = () => {
    wide.querySelector(".hint").hidden = box.scrollWidth <= box.clientWidth + 1;
    wide.classList.toggle("more", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  };
  box.onscroll = mark;
  const observer = new ResizeObserver(() => requestAnimationFrame(mark));
  observer.observe(box);
  observer.observe(box.firstElementChild);
}

for (const pager of document.querySelectorAll(".pager")) {
  const table = pager.parentElement.querySelector("table");
  const [search, previous, next, position] = pager.children;
  const step = Number(pager.dataset.step);
  const count = (number) => number.toLocaleString("en");
  let all, first = 0;

  const show = async (move) => {
    all ??= unpack(pager.dataset.rows).json();
    const rows = await all;
    const wanted = search.value.trim().toLowerCase();
    const found = wanted ? rows.filter((row) => row.join("\n").toLowerCase().includes(wanted)) : rows;
    if (!move) first = 0;
    else if (found[first + move * step]) first += move * step;
    const shown = found.slice(first, first + step);
    table.tBodies[0].replaceChildren();
    for (const row of shown) {
      const line = table.tBodies[0].insertRow();
      row.forEach((textContent, column) => {
        const { className } = table.rows[0].cells[column];
        Object.assign(line.insertCell(), { textContent, className });
      });
    }
    previous.disabled = first === 0;
    next.disabled = first + step >= found.length;
    position.value = found.length
      ? `Rows ${count(first + 1)} to ${count(first + shown.length)} of ${count(found.length)}`
      : "No row matches";
  };
  search.oninput = () => show(0);
  previous.onclick = () => show(-1);
  next.onclick = () => show(1);
}
