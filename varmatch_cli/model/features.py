"""The names of all that a pair scorer can be given. A model's config lists what it takes.

Stored models depend on what a name means, so a changed measure gets a new name.
"""

# Evidence is about a pair of columns. Each group is computed together, in matching/.
EMBEDDING_EVIDENCE = ("distance", "embedding", "commonness", "implied_names")
OVERLAP_EVIDENCE = (
    *("jaccard", "containment", "frequency_cosine", "shared_mass", "shared_values", "covered"),
    *("hellinger", "close_shares"),
)
TEXT_EVIDENCE = ("tokens", "trigrams", "letters", "shapes", "words")
NUMBER_EVIDENCE = (
    *("quantiles", "quantiles_by_spread", "medians", "spreads", "number_shape", "ranges"),
)
STATISTIC_EVIDENCE = ("frequencies", "lengths", "gaps", "distinctness")
VALUE_EVIDENCE = (
    EMBEDDING_EVIDENCE + OVERLAP_EVIDENCE + TEXT_EVIDENCE + NUMBER_EVIDENCE + STATISTIC_EVIDENCE
)

SPELLING_EVIDENCE = (
    *("both_named", "same_name", "name_spelling", "name_consonants", "name_within", "name_start"),
    *("name_words", "same_variable", "other_variable", "other_digits", "rival_digits"),
)
WORD_TABLE_EVIDENCE = ("name_meaning", "name_fits_most", "name_fits_least")
PIECE_EVIDENCE = ("name_covers_most", "name_covers_least")
NAME_ENCODER_EVIDENCE = (
    *("trained_meaning", "distinct_meaning", "words_met_most", "words_met_least"),
    *("loneliest_word_most", "loneliest_word_least", "opposed_words", "last_words"),
)
LONE_NAME_EVIDENCE = ("name_suggests_values",)  # which needs a name on one side only

DEFAULT_EVIDENCE = (
    *VALUE_EVIDENCE,
    *SPELLING_EVIDENCE,
    *WORD_TABLE_EVIDENCE,
    *PIECE_EVIDENCE,
    *NAME_ENCODER_EVIDENCE,
    *LONE_NAME_EVIDENCE,
)
# The scorer also sees how far each of these falls short of the best rival's.
CONTESTED = ("trained_meaning", "distinct_meaning", "name_meaning", "name_spelling", "embedding")
# Where a column is empty, one of these must be over a half: being left over is not enough.
NEEDED_WITHOUT_VALUES = (
    *("name_meaning", "name_spelling", "name_within", "name_words", "same_variable"),
    *("trained_meaning", "last_words", "name_suggests_values"),
)

# Traits are about one column. Given h too, the scorer would memorise variables.
STATISTICS = (
    *("present", "missing", "rows", "distinct", "distinct_share", "entropy", "top_share"),
    *("numbers", "dates", "embedded_numbers", "integers", "negatives", "zeros"),
    *("length", "length_spread", "tokens", "rarity"),
    *("digits", "lower", "upper", "spaces", "foreign", "punctuation"),
    *("middle", "spread", "dependence"),
)
NAME_TRAITS = (
    *("named", "vague", "name_length", "name_fits_values"),
    *("name_clarity", "header_clarity", "name_word_count", "nearest_sibling"),
)
TRAITS = (*NAME_TRAITS, *STATISTICS, "commonness")

# Links are about two columns of one table.
LINKS = ("dependence", "order")

KNOWN = frozenset([*DEFAULT_EVIDENCE, *TRAITS, *LINKS])
