"""The rules, refusals and decisions that someone plainly stated. What needs interpreting is not."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lore_why.language.words import sentences_of

_PASTED_CHARS = 1500  # a longer prompt is a plan, a log or a review, in someone else's words
_REPLY_CHARS = 20_000
_SENTENCE_CHARS = 300
_NOT_SAID = r"(?ms)^\s*```.*?(?:^\s*```|\Z)|^(?:[>+#|]| {4}|\t)[^\n]*"
_LEAD_IN = (
    r"^(?:[-*•]\s+|\d+[.)]\s+|(?i:no|nope|nah|yes|ok|okay|and|also|but|so|now|please|actually"
    r"|hey|hmm|(?:can|could|would) (?:you|we)|let['’]?s|i(?: want|['’]d like) you to)\b"
    r"[\s,:.!—-]+)*"
)
_QUOTED_ERROR = r'(?i)error"?: |\{"'
_QUESTION = r"[?？¿]|[吗呢か]。?$"

_BECAUSE = r"(?:(?:,? because |,? since |: |; |, | [—–-] )(?P<reason>.+))?$"
_PREFERENCE = (
    r"(?i)(?:we(?: should| will|['’]ll) )?(?:use|be using|prefer|switch to|go with|stick with) "
    rf"(?P<chosen>.+?)(?:,? instead of|,? rather than|(?:,|,? and) not) (?P<refused>.+?){_BECAUSE}"
)
_BAN = rf"(?i)(?:don['’]?t|do not) (?:ever )?use (?P<refused>.+?){_BECAUSE}"
# Either has one of these, and looking for them is quicker than compiling the two.
_REFUSING = ("instead of ", "rather than ", " not ", "t use ", "t ever use ")
_POINTING = r"(?i)(?:it|that|this|these|those|them)(?: one)?$"

# The patterns below are matched against lower case, with straight apostrophes. Phrases that are
# not ASCII lie apart, so that the stop hook need not compile them for English.
_FORBIDDING = r"(?:never|don'?t|do not|avoid)"
_RULE = (
    rf"^(?:always|{_FORBIDDING}) |\bfrom now on\b|\bgoing forward\b"
    r"|\bmust(?:n't)? (?!have (?:been|\w+ed)\b|be (?:a|an|some|something|why)\b)"
    r"|\bshould (?:never|always) |\bwe should(?: not|n't) (?!need|have|be\b|see|get)"
    r"|\bwe (?:can never|(?:always|never) want)\b|\bwe don't want\b.*\b(?:so|because)\b"
    r"|(?:[,:]|\bwe) never\b.*\b(?:because|otherwise)\b|\b(?:do not|don't) use\b.*\bbecause\b"
    # Spanish and Portuguese, French, German
    r"|\b(?:a partir de (?:ahora|agora)|de agora em diante|nunca uses?)\b"
    r"|\bn'utilisez? jamais\b|\bab (?:jetzt|sofort)\b",
    # Chinese and Japanese, Russian, French
    r"从(?:现在|今)(?:开始|起|以后|往后)|以后(?:都|一律|不要|别)|永远不要|绝对不[要能]"
    r"|^(?:千万不要|禁止)|(?:不要|不能|别)用.*因为|今後は"
    r"|\bотныне\b|^никогда не \w+(?:[йиь](?:те)?|ть)\b"
    r"|\bне используй(?:те)?\b.*\b(?:потому|так как)\b"
    r"|\bà partir de maintenant\b",
)
# About how the agent should go about its turn. "Never commit .env" outlasts the turn.
_CONDUCT = (
    rf"^(?:always|{_FORBIDDING}) (?:\w+ anything|mind|worry|bother|forget|know|think|see|care|like"
    r"|understand|stash|ask|explain|stop|wait|start|we|you|\w+ (?:it|that|this|them)\b)"
    rf"|^(?!never (?:commit|push|run|check in) )(?:always|{_FORBIDDING}) (?:commit|push|run|check)"
    r"|\b(?:make (?:any |code )*changes|(?:edit|modify|change) (?:any )?(?:files|code))\W*$"
    r"|\b(?:yet|for now|i must|you must call|the pr|preamble)\b"
    r"|\byour (?:answer|reply|response|output)\b",
)
_ALTERNATIVE = r"\b(?:instead of|rather than|over|because|since|not)\b"
_DECISION = (
    r"^decision:|\b(?:we|i)(?:'ve| have)? (?:decided|settled on|ruled out)\b"
    r"|(?<!what )\bwe (?:agreed (?:to|on|that)|chose|rejected|went with)\b"
    r"|\bwe (?:explicitly|deliberately) (?:ch|decid|pick)"
    r"|(?:^|\b(?:let's|we'll|we will|we're) )(?:go(?:ing)? with|stick with)\b"
    rf".*{_ALTERNATIVE}|\b(?:let's|we'll|we will) use\b.*{_ALTERNATIVE}"
    r"|(?:^keep|\bwe should (?:use|be using|keep))\b.*\b(?:instead of|rather than)\b"
    r"|\bwe(?:'ve| have)? (?:already )?tried\b.*\b(?:but|and it)\b"
    r"|\bon purpose\b|(?:\bis|'s) (?:intentional|deliberate|by design)\b"
    r"|\b(?:decidimos|hemos decidido)\b"
    r"|\b(?:wir haben|ich habe)\b.*\b(?:entschieden|beschlossen)\b",
    r"我们?(?:已经?)?决定|是(?:故意|有意)的|改用.*因为"
    r"|(?:こと|方針)に(?:した|しました|します|決め)|意図的"
    r"|\b(?:мы|я) решил[иа]?\b(?! (?:эту )?(?:проблем|задач))"
    r"|\bэто (?:сделано )?(?:намеренно|специально)\b"
    r"|\b(?:nous avons|on a|j'ai) décidé\b",
)
_INSISTENCE = (
    r"^\W*(?:no|nope|wrong|stop)\b[,.!:]|(?:^|\bplease |\bbut )keep (?!going|work|review)"
    r"|\b(?:never|on purpose|intentional(?:ly)?|deliberate(?:ly)?|i (?:said|told you|insist)"
    r"|(?<!\bi )(?<!\bwe )(?:don't|dont|do not)(?! (?:know|think|see|need))"
    r"|(?:ha(?:s|ve)|needs?) to (?:stay|keep|remain)|ha(?:s|ve) to be|not what i|restore"
    r"|leave .{1,40} (?:as|at|alone|in)|put .{1,40} back|that's (?:wrong|not right))\b",
    r"不要|必须|一定要|千万|故意|保留|不对",
)
_AGENTS_CHOICE = (
    rf"(?:^|\b(?:we|i)(?:'ve| have)? )(?:decided|chose|opted|went with)\b.*{_ALTERNATIVE}"
    r"|\b(?:we|i)(?:'ve| have)? (?:decided against\b|(?:rejected|ruled out)\b.*\bbecause\b)"
    r"|\bi (?=.*\b(?:deliberately|intentionally|on purpose)\b).*\b(?:because|since)\b",
    r"我们?(?:决定|选择了?|选用了?).*(?:而不是|而非|因为)"
    r"|\b(?:мы|я) (?:выбрал|решил)[иа]?\b.*\b(?:вместо|а не|потому что|так как)\b",
)


class Statement(NamedTuple):
    kind: Literal["constraint", "rejected-approach", "decision"]  # as notes have it
    sentence: str
    subject: str  # the rule, what was refused, or the decision
    reason: str = ""  # for a refusal


def stated_in(prompt: str) -> Iterator[Statement]:
    """What a user's message settles."""
    if len(prompt) > _PASTED_CHARS:
        return
    for sentence in own_sentences(prompt):
        is_heading = sentence.endswith(":")
        if len(sentence) > _SENTENCE_CHARS or is_heading or re.search(_QUOTED_ERROR, sentence):
            continue
        if refusal := _refusal(sentence):
            yield refusal
        elif _asserts(_RULE, sentence) and not _asserts(_CONDUCT, sentence):
            yield Statement("constraint", sentence, sentence.rstrip(".!。"))
        elif _asserts(_DECISION, sentence):
            yield Statement("decision", sentence, sentence.rstrip(".!。"))


def insistent_sentences(prompt: str) -> Iterator[str]:
    """Those in which a user corrects the agent or leaves it no choice. They need not be rules."""
    for sentence in sentences_of(re.sub(_NOT_SAID, "", prompt)):
        if (
            _asserts(_INSISTENCE, sentence)
            or _asserts(_RULE, sentence)
            or (not is_question(sentence) and _refusal(sentence))
        ):
            yield sentence


def choices_in(reply: str) -> Iterator[Statement]:
    """What an agent says that it chose. Its "must" and "never" only describe the code."""
    for sentence in own_sentences(reply[:_REPLY_CHARS]):
        if len(sentence) <= 2 * _SENTENCE_CHARS and _asserts(_AGENTS_CHOICE, sentence.lstrip("*")):
            yield Statement("decision", sentence, sentence.rstrip(".!。"))


def own_sentences(text: str) -> Iterator[str]:
    """Without pasted code, quotations or an opening "ok, can you"."""
    for sentence in sentences_of(re.sub(_NOT_SAID, "", text)):
        if rest := re.sub(_LEAD_IN, "", sentence):
            yield rest


def is_question(text: str) -> bool:
    return re.search(_QUESTION, text) is not None


def _asserts(patterns: tuple[str, ...], sentence: str) -> bool:
    plain = sentence.lower().replace("’", "'")
    possible = filter(str.isascii, patterns) if plain.isascii() else patterns
    return any(re.search(pattern, plain) for pattern in possible) and not is_question(sentence)


def _refusal(sentence: str) -> Statement | None:
    """It may be put as a question: "can you use a switch instead of ifs?"."""
    words = sentence.rstrip(".!?")
    if not any(cue in words.lower() for cue in _REFUSING):
        return None
    if found := re.match(_PREFERENCE, words):
        reason = found["reason"] or f"asked for {found['chosen']} instead"
    elif found := re.match(_BAN, words):
        reason = found["reason"]
    else:
        return None
    if not reason or re.match(_POINTING, found["refused"]):
        return None
    return Statement("rejected-approach", sentence, found["refused"], reason)
