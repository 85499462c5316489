# A propensity that varies only as far as the evidence or the column roles support.
propensity: auto
