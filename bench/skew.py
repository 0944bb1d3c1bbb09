"""Facts with an even key and a skewed one, and a dimension a tenth of their size."""

HASH_BOTH = "PQ_DISTRIBUTE(dimensions HASH, HASH)"


def load_script(fact_count: int) -> str:
    """`skewed` equals `uniform` in half the rows, in no pattern, and is 1 in the others."""
    keys = max(fact_count // 10, 1)
    return f"""
        CREATE TABLE facts AS SELECT i AS id, i * 7919 % {keys} AS uniform,
            CASE WHEN i * 48271 % 65537 % 2 = 0 THEN 1 ELSE i * 7919 % {keys} END AS skewed,
            i % 1009 AS amount
        FROM generate_series(1, {fact_count}) AS g(i);
        CREATE TABLE dimensions AS SELECT i - 1 AS id, i % 101 AS weight
        FROM generate_series(1, {keys}) AS g(i);"""


def join_on(key: str, hints: str = HASH_BOTH, condition: str = "true") -> str:
    """The product keeps an engine from summing before it joins."""
    return f"""SELECT /*+ {hints} */ sum(amount * weight)
        FROM facts JOIN dimensions ON {key} = dimensions.id WHERE {condition}"""
