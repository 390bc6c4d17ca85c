"""Writes a made-up table of people to stdout, each entered one or more times with mistakes.

    python examples/record_linkage/people.py --seed 0 > train.csv

Records have typos, gaps, initials, swapped names and changes of address. People who live together
share a surname, an address and a phone, so whole records that look alike need not match.
"""

import argparse
import csv
import random
import string
import sys

COLUMNS = ["given", "surname", "street", "city", "postcode", "phone", "born"]
SYLLABLES = [start + vowel for start in "bdfghjklmnprstvw" for vowel in "aeiou"]


def words(rng: random.Random, count: int) -> list[str]:
    return ["".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title() for _ in range(count)]


VOCABULARY = random.Random(0)
GIVEN, SURNAMES, STREETS, CITIES = (words(VOCABULARY, count) for count in (300, 1000, 400, 30))


def common(rng: random.Random, names: list[str]) -> str:
    return names[int(len(names) * rng.random() ** 2)]


def home(rng: random.Random) -> dict[str, str]:
    city = common(rng, CITIES)
    kind = rng.choice(["Street", "Road", "Avenue"])
    return {
        "street": f"{rng.randint(1, 300)} {common(rng, STREETS)} {kind}",
        "city": city,
        "postcode": f"{10 + CITIES.index(city)}{rng.randrange(1000):03}",
        "phone": f"555-{rng.randrange(1000):03}-{rng.randrange(10000):04}",
    }


def typo(rng: random.Random, text: str) -> str:
    at = rng.randrange(len(text))
    letter = rng.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
    slip = rng.choice(["", letter, letter + text[at]])
    return text[:at] + slip + text[at + 1 :]


def entered(rng: random.Random, person: dict[str, str], noise: float) -> list[str]:
    record = person | (home(rng) if rng.random() < noise / 2 else {})
    if rng.random() < noise / 2:
        record["given"] = record["given"][0] + "."
    if rng.random() < noise / 2:
        record["given"], record["surname"] = record["surname"], record["given"]
    if rng.random() < 0.3:
        record["phone"] = record["phone"].replace("-", "")
        record["street"] = record["street"].replace("Street", "St").replace("Road", "Rd")
    values = [typo(rng, record[it]) if rng.random() < noise else record[it] for it in COLUMNS]
    return ["" if rng.random() < noise else value for value in values]


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes a made-up table of people.")
    parser.add_argument("--households", type=int, default=400)
    parser.add_argument("--noise", type=float, default=0.2, help="the rate of typos and gaps")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, rows = random.Random(args.seed), []
    for household in range(args.households):
        shared = home(rng) | {"surname": common(rng, SURNAMES)}
        for member in range(rng.choice([1, 1, 2, 3])):
            born = f"{rng.randint(1930, 2010)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            person = shared | {"given": common(rng, GIVEN), "born": born}
            for _ in range(rng.choice([1, 1, 2, 3, 5])):
                rows.append([f"{household}-{member}", *entered(rng, person, args.noise)])
    rng.shuffle(rows)
    csv.writer(sys.stdout, lineterminator="\n").writerows([["person", *COLUMNS], *rows])


if __name__ == "__main__":
    main()
