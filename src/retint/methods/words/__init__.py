"""Color from words: "a red car" becomes marks on the car."""
