"""Tells a message that asks for something from one that only agrees, chooses or points."""

import re
import unicodedata
from functools import lru_cache

from lore_why.language.stopwords import ASKING, STOP_WORDS
from lore_why.language.words import is_unspaced, words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Spelled as `_plain` spells them: lower case, without accents or apostrophes.
_ASSENT = _words("""
    y yes yeah yea yep yup ya yah ok okay okey oki doki k kk sure alright right correct exactly
    agreed agree lgtm approved approve confirmed confirm great good perfect cool nice fine awesome
    absolutely definitely indeed sgtm thanks thank thx ty
    ja jawohl genau gut passt klar gerne danke jep oui ouais daccord parfait merci
    si vale claro dale bueno perfecto gracias listo sim certo beleza otimo obrigado isso
    bene perfetto grazie prima goed akkoord tak dobrze jasne ano evet tamam olur kylla joo igen
    да ок ага хорошо ладно конечно отлично спасибо так добре ναι כן نعم تمام vang duoc iya oke
    네 예 응 좋아 좋아요 좋습니다 그래
""")
_GOING_ON = _words("""
    now pls plz lets im ill id thats everything ones go going ahead proceed continue continuing
    keep carry resume next try retry give make made sounds sound looks look seems like sense idea
    way thing things stuff rest first second third last option options approach plan step steps
    number item items point phase dont skip except well oh ah hm hmm sorry hi hello hey until know
    recommended recommendation suggested suggestion suggestions proposed proposal said want think
    left off back ready finish finished through out need necessary more
    what when where use two three four five six seven eight nine ten typo mistyped misstyped
    bitte mach machen mache weiter lass uns fortfahren einverstanden vas allez fais faites ca
    continuez sil te vous plait hazlo adelante sigue continua continuar favor acuerdo lo eso pode
    faca fazer prossiga seguir va vai procedi fallo pure avanti per favore doe maar ga door verder
    graag dalej prosze zrob kontynuuj devam lutfen opcion opcao opzione lanjut lanjutkan tiep tuc
    давай давайте делай сделай продолжай продолжить дальше пожалуйста вариант
    계속 계속해 계속해줘 진행 진행해 진행해줘 진행해주세요 해줘 해주세요
""")
# These say how to go about the work, and nothing of what it is for.
_PROCESS = _words("""
    fix fixes implement implementation apply add address change changes patch build start work
    execute commit commits push pr branch new meaningful open create draft ship issue issues
    finding findings subagent subagents
""")
# "Why?" asks for something, but "do what you think" does not.
_EMPTY = (STOP_WORDS - ASKING) | _ASSENT | _GOING_ON | _PROCESS
_UNSPACED_ASSENT = (
    "好的|好吧|可以|是的|没问题|沒問題|继续|繼續|同意|确认|確認|开始|開始|执行|執行|谢谢|就这样|这样做|"
    "方案|选项|はい|ええ|うん|お願いします|お願い|おねがいします|続けて|進めて|続行|ください|それで|"
    "了解です|了解|いいよ|いいです|どうぞ|やって|[好行对對是嗯请請吧啊了做第个选用番で]"
)
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5"}
_POINTING = (
    r"\b(?:do|fix|add|implement|try|apply|address|change|with|for) (?:it|that|this|them|those|these"
    r"|both|all)\b|\byou(?:r|ve)? (?:suggest|propos|recommend|mention|said)|\bthe (?:fix|rest)\b"
)


@lru_cache(maxsize=128)
def substance(text: str) -> int:
    """How many words say what is wanted. A slash command's name does not."""
    plain = _plain(re.sub(r"^/[\w:.-]+(?=\s|$)", "", text[:600]))
    words = [word for word in words_of(plain.replace("_", " ")) if not _is_empty(word)]
    if len(words) == 1 and _is_slip(words[0]):
        return 0
    unspaced = [word for word in words if is_unspaced(word)]
    letters = sum(len(re.sub(_UNSPACED_ASSENT, "", run)) for run in unspaced)
    return len(words) - len(unspaced) + (letters + 1) // 2


def agrees(text: str) -> bool:
    first = re.search(r"[^\W_]+", _plain(text[:40]))
    return first is not None and first[0] in _ASSENT


@lru_cache(maxsize=128)
def points_back(text: str) -> bool:
    """Whether it leans on what the agent said last: "yes, but in UTC", "fix that in the parser"."""
    return agrees(text) or refers_back(text)


def refers_back(text: str) -> bool:
    """More surely than by an opening "ok", which may only change the subject."""
    return bool(chosen(text) or re.search(_POINTING, _plain(text[:300])))


def chosen(text: str) -> list[str]:
    """The labels of the options that it picks, as in "3", "let's do B" and "fix 1 and 2"."""
    plain = _plain(text[:200])
    plain = re.sub(r"\b(?:skip|except|not|without)\b(?:[\s,#\d]|and\b)+|\ball \d+", " ", plain)
    if substance(text) == 0:
        numbers = re.findall(r"(?<![\d.])\d{1,2}(?!\d|\.\d)|\b[b-f]\b|\ba(?=[).]|$)", plain)
        ordinals = re.findall(r"\b(?:the )(\w+)", plain)
        return numbers + [_ORDINALS[word] for word in ordinals if word in _ORDINALS]
    verbs = "option|approach|do|fix|fix for|try|with|implement|issue|item|point|finding|address"
    label = r"#?(?:\d{1,2}|[b-f])\b(?![.:/-]\w)"
    picked = re.search(rf"(?:^|\b(?:{verbs}) )({label}(?:(?:,| and|\+|&) ?{label})*)", plain)
    return re.findall(r"\d+|\b[b-f]\b", picked[1]) if picked else []


def _is_slip(word: str) -> bool:
    """One key away from a word for going on, as "continuw" is."""
    if len(word) < 6 or word[0] not in "cpi":
        return False
    from rapidfuzz.distance import OSA

    return any(OSA.distance(word, meant) == 1 for meant in ("continue", "proceed", "implement"))


def _is_empty(word: str) -> bool:
    return word in _EMPTY or re.fullmatch(r"[a-z]|1?[0-9]|번", word) is not None  # or a label


def _plain(text: str) -> str:
    text = re.sub("['’]", "", text.casefold())
    if text.isascii():
        return text
    return unicodedata.normalize(
        "NFC", re.sub("[\u0300-\u0305\u0307-\u036f]", "", unicodedata.normalize("NFKD", text))
    )
