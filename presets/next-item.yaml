# The standard next-item benchmark: rank each user's last item among all that she has not had.
# The two files are fetched into downloads/. docs/next-item.md has the protocol and the results.

studies: [lamp]

lamp:
  datasets: [beauty, lastfm-hetrec]
  models: [ranker, ranker_no_timing, blend, lamp, first_order]
  orders: []
  seeds: [0, 1, 2]
  exclude_seen: true
  train_items: 5000

# The addresses come from the repository of Zhou et al. and could not be tried.
datasets:
  beauty:
    format: trails
    url: https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/Beauty.txt
    checksum: "sha256:226cce9c3105299ca0db9615d7d3fb32b3175e90da43100ae352599f0f0107b8"
    terms: Amazon reviews, by McAuley et al., as prepared by Zhou et al., CIKM 2020. For research only.
    leading_id: true
    split: last
  lastfm-hetrec:
    format: trails
    url: https://raw.githubusercontent.com/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data/LastFM.txt
    checksum: "sha256:9ded486adb5b0fe9dc761950afa0a9a05e93ff018992e0c52bf11afec529f802"
    terms: Last.fm, from HetRec 2011, as prepared by Zhou et al., CIKM 2020. For research only.
    leading_id: true
    split: last
