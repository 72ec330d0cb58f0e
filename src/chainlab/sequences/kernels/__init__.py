"""The compiled loops. They sit apart so that only an edit here compiles them again."""
