# The site's settings for Zensical. website.py adds the navigation.
site_name: terminal-sim
site_description: Predict the queues and crowds in an airport terminal.
use_directory_urls: false  # so that the pages also open from the disk
theme:
  font: false  # which would come from another host
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - search.highlight
extra_css: [website.css]
extra:
  generator: false
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
