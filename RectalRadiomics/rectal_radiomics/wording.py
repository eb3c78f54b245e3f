"""Phrases that the terminal, the pages and the viewer share."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    """Such as "1 patient" or "1,200 patients"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def listed(items: Iterable[str], most: int = 8) -> str:
    """Such as "a, b and c", or "a, b and 12 more"."""
    words = list(items)
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def capitalised(text: str) -> str:
    """Leaves a word such as pCR or ymrT as it is."""
    first_word = text.partition(" ")[0]
    if first_word != first_word.lower():
        return text
    return text[:1].upper() + text[1:]


def lower_first(sentence: str) -> str:
    """A sentence as the continuation of another. One that starts with a word such as ADC or T2w stays as it is."""
    rest_of_word = sentence.partition(" ")[0][1:]
    if any(letter.isupper() or letter.isdigit() for letter in rest_of_word):
        return sentence
    return sentence[:1].lower() + sentence[1:]


def percent(probability: float) -> str:
    """Never 0% or 100%, which no logistic model claims."""
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.999:
        return ">99.9%"
    return f"{probability:.1%}"
