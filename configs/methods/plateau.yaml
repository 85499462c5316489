# A constant propensity, read off where the chance of a label stops rising.
propensity: plateau
