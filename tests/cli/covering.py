"""A few combinations of settings in which every two settings meet."""

import itertools
import random


def pairs_in(case):
    return set(itertools.combinations(sorted(case.items(), key=str), 2))


def cover_pairs(factors, apart, slow, seed):
    """`factors` maps names to their levels. `apart` lists dicts of two settings that must not meet.

    The factors named in `slow` keep their first level unless another makes more pairs meet.
    """
    draw = random.Random(seed)
    banned = set().union(*map(pairs_in, apart))
    wanted = {
        pair
        for names in itertools.combinations(factors, 2)
        for levels in itertools.product(*(factors[name] for name in names))
        for pair in pairs_in(dict(zip(names, levels, strict=True)))
    } - banned

    def complete(case):
        for name in draw.sample(list(factors), len(factors)):
            if name not in case:
                met = {level: pairs_in(case | {name: level}) for level in factors[name]}
                allowed = [level for level in met if not met[level] & banned]
                allowed = allowed if name in slow else draw.sample(allowed, len(allowed))
                case[name] = max(allowed, key=lambda level: len(met[level] & wanted))
        return {name: case[name] for name in factors}

    cases = []
    while wanted:
        starts = draw.choices(sorted(wanted, key=str), k=4)
        cases.append(max((complete(dict(start)) for start in starts), key=lambda case: len(pairs_in(case) & wanted)))
        wanted -= pairs_in(cases[-1])
    return cases
