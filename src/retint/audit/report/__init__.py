"""The findings in words, the figures, and the page that holds them."""
