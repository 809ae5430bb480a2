"""The order of the pair scorer's inputs, which the evidence and the network must agree on."""

VALUE_EVIDENCE = (
    *("distance", "embedding", "commonness", "implied_names"),
    *("jaccard", "containment", "frequency_cosine", "shared_mass", "shared_values", "covered"),
    *("hellinger", "close_shares"),
    *("tokens", "trigrams", "letters", "shapes", "words"),
    *("quantiles", "quantiles_by_spread", "medians", "spreads", "number_shape", "ranges"),
    *("frequencies", "lengths", "gaps", "distinctness"),
)
NAME_EVIDENCE = (
    *("both_named", "same_name", "name_meaning", "name_spelling", "name_consonants", "name_within"),
    *("name_start", "name_words", "same_variable", "other_variable", "other_digits"),
    *("name_fits_most", "name_fits_least", "name_covers_most", "name_covers_least"),
)
PAIR_EVIDENCE = VALUE_EVIDENCE + NAME_EVIDENCE

STATISTICS = (
    *("present", "missing", "rows", "distinct", "distinct_share", "entropy", "top_share"),
    *("numbers", "dates", "embedded_numbers", "integers", "negatives", "zeros"),
    *("length", "length_spread", "tokens", "rarity"),
    *("digits", "lower", "upper", "spaces", "foreign", "punctuation"),
    *("middle", "spread", "dependence"),
)
NAME_TRAITS = ("named", "vague", "name_length", "name_fits_values")
# A column's traits: its name's, its statistics and g. Given h too, the scorer memorises variables.
TRAITS = len(NAME_TRAITS) + len(STATISTICS) + 1
