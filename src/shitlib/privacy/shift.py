"""Ages and dates, moved a little and written the way they were."""

import re
from datetime import date, timedelta
from functools import lru_cache

from shitlib.privacy.traits import AGE_IN_WORDS
from shitlib.privacy.words import NUMBERS

YEARS = (-2, -1, 1, 2)
DAYS = (-14, -7, 7, 14)  # whole weeks, so a weekday beside the date stays right
MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()  # noqa: SIM905
SHORT = {name[:3].casefold(): number for number, name in enumerate(MONTHS, 1)} | {"mrz": 3}
ISO_DATE = re.compile(r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])-(?P<day>\d\d)")
GERMAN_DATE = re.compile(
    rf"(?P<day>\d\d?)\s*\.\s*(?P<month>1[0-2]|0?[1-9]|(?ai:{'|'.join(SHORT)}|mÄr)[a-zA-Z]*)"
    r"(?:(?:\.|\s+(?=\d{4}))(?P<year>(?:19|20)\d\d|\d\d))?"
)
LEAP_YEAR = 2000  # stands in for a missing year, since it has every day


def _older(age: int, years: int) -> int:
    return age + years if age + years >= 2 else age + abs(years)


@lru_cache(2**14)
def age(text: str, years: int) -> str:
    if spelt := AGE_IN_WORDS.match(text.lower()):
        number = _older(NUMBERS.index(spelt[1]), years)
        word = NUMBERS[number] if number < len(NUMBERS) else f"{number}-"
        return (word.capitalize() if text[0].isupper() else word) + text[spelt.end(1) :].lstrip("-")
    return re.sub(r"\d+", lambda digits: str(_older(int(digits[0]), years)), text)


@lru_cache(2**16)
def day(text: str, days: int) -> str:
    """Takes 3.5.2019, 03.05., 2019-05-03 and 3. Mai 2019."""
    pattern = ISO_DATE if "-" in text else GERMAN_DATE
    return pattern.sub(lambda match: _moved(match, days), text)


def _moved(match: re.Match[str], days: int) -> str:
    old = match.groupdict("")
    spelt = old["month"].isalpha()
    month = SHORT[old["month"][:3].casefold()] if spelt else int(old["month"])
    year = int(old["year"] or LEAP_YEAR)
    # Counting from the month's start also moves a mistyped day such as 31 April.
    new = date(year if year > 99 else year + 2000, month, 1) + timedelta(int(old["day"]) - 1 + days)
    width = 2 if old["day"][0] == "0" or (not spelt and len(old["month"]) == len(old["day"]) == 2) else 1
    values = {
        "day": f"{new.day:0{width}}",
        "month": f"{new.month:0{width}}",
        "year": str(new.year)[-len(old["year"]) :],
    }
    if spelt:
        values["month"] = old["month"] if new.month == month else MONTHS[new.month - 1]
    text = match[0]
    for field in sorted(filter(old.get, old), key=match.start, reverse=True):
        text = (
            text[: match.start(field) - match.start()]
            + values[field]
            + text[match.end(field) - match.start() :]
        )
    return text
