"""Read yes or no from a reply as models and people write it."""

import re

from bigmost.base.user_csv import BOOLEANS

REASONING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
MARKUP = re.compile(r"</?\w+>|\\boxed|[*_`\"'“”‘’#{}\[\]()]")
# An answer opens a clause. Elsewhere the word may be a determiner ("no circle") or be negated.
OPENING = r"(?:^|[.,;:!?/\n]\s*|\b(?:and|or|so|but)\s+)"
COPULA = r"(?:(?:the |my )?(?:final |correct )?(?:answer|statement|sentence|it|that|this) is:? )?"
NEXT_WORDS = "and|or|but|because|since|as|it|its|the|this|that|there|they"
ENDING = rf"(?=\s*(?:$|[.,;:!/\n–—]|- )|\s+(?:{NEXT_WORDS})\b)"
ANSWER = re.compile(rf"{OPENING}{COPULA}(yes|no|true|false){ENDING}")


def parse_reply(reply: str) -> bool | None:
    """Return None, an abstention, for a reply that says both or neither."""
    text = re.sub(r"[^\S\n]+", " ", MARKUP.sub("", REASONING.sub("", reply.lower()))).strip()
    if text.rstrip(".") in BOOLEANS:
        return BOOLEANS[text.rstrip(".")]
    answers = {BOOLEANS[word] for word in ANSWER.findall(text)}
    return answers.pop() if len(answers) == 1 else None
