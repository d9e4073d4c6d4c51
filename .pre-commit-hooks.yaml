- id: lemmata
  name: lemmata
  description: Check the formulas of notes, books and notebooks
  entry: lemmata check
  language: python
  files: (?i)\.(md|markdown|rmd|qmd|myst|mdx|tex|ltx|latex|rnw|txt|ipynb|rmarkdown|rst|rest|org|html|htm|py)$
  require_serial: true
