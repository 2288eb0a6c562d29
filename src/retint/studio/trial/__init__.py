"""Real or colorized? A perceptual test, after Zhang, Isola and Efros 2016."""
