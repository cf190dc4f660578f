"""Whether a conversation shows that a line is there on purpose."""

import re

from lore_matcher.keys import is_distinctive, keys_of
from lore_why.explain.excerpts import LARGEST_EDIT, WEIGHTS, Excerpt, Purpose
from lore_why.explain.gist import is_plan
from lore_why.explain.reasons import weigh
from lore_why.explain.scene import Scene
from lore_why.explain.topic import terms
from lore_why.language.code import has_behaviour, speaks_of_restoring
from lore_why.language.rules import insistent_sentences, is_question
from lore_why.store.steps import Step

_TINY_EDIT, _SMALL_EDIT = 4, 8  # lines, in which what was said must be about any
_MOST_QUOTES = 3
_BRIEF = 250  # characters, of a message that is about one thing
_FEWEST_WORDS = 8
_NEARBY_LINES = 6
_SURE = 0.68  # the chance of there being a reason, from which a fault that it names counts
_SURER, _MENDING_EDIT = 0.88, 16  # for a reason that leaves it to the request to name the fault
_LEAST_WEIGHT = 0.43  # below it, the fault was nearly always about other code
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|testdata|fixtures|evals)/|[_.](?:test|spec)\.\w+$"
    r"|(?:^|/)test_"
)
_SURE_FAULT = re.compile(
    r"(?i)\b(?:bugs?|regress\w*|races?|racy|deadlock\w*|leak\w*|crash\w*|panic\w*|hang(?:s|ing)?"
    r"|flak\w+|fail(?:s|ed|ing)|broken?|corrupt\w*|overflow\w*|unbounded|incorrect(?:ly)?"
    r"|wrong(?:ly)?|vulnerab\w+|false positives?|data loss|timed? out|weakness|root cause"
    r"|the (?:problem|issue|cause|failure)|(?:the fix|fix):|the fix is|prevents?|silently)(?!\w)"
    r"|失败|崩溃|报错|出错|死锁|否则"
)
_FAULT = re.compile(  # these take two
    r"(?i)\b(?:fail\w*|breaks?|silent|duplicat\w+|twice|reject\w*|throws?|otherwise|because|fix\w*"
    r"|errors?|stale|missing|lost|loses?|bans?|so that)\b"
)
# Words of failure that report none: a name, one of several states, a case foreseen, a denial.
_NO_FAULT = re.compile(
    r"`[^`]*`|(?<=[\w,] )(?:Fail|Bug|Error)\w*|\w-failed|\b[Bb]ug-\w+"
    r"|(?<=ed, )failed|\bfailed(?=, \w+ed\b)|\b(?:[Ii]f|[Oo]n) (?:\w+ ){0,4}fail\w*"
    r"|\b(?:no|without|0) (?:\w+ )?(?:regress|fail|error|bug)\w*|\bregression tests?"
    r"|\bfail(?:s|ed|ing)?[- ](?:fast|closed|open)|\bcrash[- ](?:resilien|safe)"
)
_ANNOUNCES = re.compile(
    r"(?i)\W*(?:add(?:ed)?|built|created|implemented|modify|files (?:modified|changed)"
    r"|design decisions|edge cases|graceful)\b"
)
_CORRECTS = re.compile(r"(?i)\W*(?:no|nope|wrong|that['’]?s wrong|not like that)[,.!:]")
_DECIDES = re.compile(r"\b(?:if|unless|while|case|when)\b|[=:(,] ?\d")
_REVIEW = re.compile(
    r"(?i)\b(?:review\w*|findings?|(?:pr|these|the|bot|\w+bot|copilot) (?:comments?|feedback)"
    r"|bugbot|coderabbit\w*|greptile\w*)\b|\[bot\]|## Comment"
)
# What a compiler or a linter objects to is plain from the code itself.
_MECHANICAL = re.compile(
    r"(?i)\b(?:lint\w*|unused|undefined:|not used|compil\w+|type ?(?:error|check)\w*|typos?"
    r"|formatt\w+|imports?|error TS\d+|signature|merge conflicts?"
    r"|stale comments?|\w+check\b|race detect|renam\w+|typed as|redeclared|build failed"
    r"|(?:patch|edit|agent) (?:\w+ )?(?:failed|timed out))"
)
# Lines that report or declare. They come with a fix, and are seldom what mends the fault.
_BYSTANDER = re.compile(
    r"""(?x)\s*(?: (?:\w+\.)*(?:s?log(?:ger|ging)?|console)(?:\.\w+)?\( | (?:fmt\.)?F?[Pp]rint\w*\(
    | (?:export\s+)?(?:async\s+)?(?:func|def|class|function|fn|type|interface)\s
    | (?:return\s.*|throw\s.*|raise\s.*)(?:Errorf|errors\.New|Error)\(
    | \w+\??:\s+[\w<>\[\]]+;$ | (?:type\s+)?\w+,$
    | \w+:\s+(?:\w+\.)?\w*[a-z]\w*,$(?<!true,)(?<!false,) )"""
)


def purpose_of(scene: Scene, line: str) -> Purpose | None:
    """It goes by the edit alone, so that a line gets one answer whatever surrounds it by now."""
    added = scene.added
    if len(added) > LARGEST_EDIT or not has_behaviour(scene.change.path, line):
        return None
    if _TEST.search(scene.change.path):  # it fails by itself
        return None
    code = _with_neighbours(line, added)
    because, found, chance = weigh(scene, code)
    quotes = list({x.text: x for x in filter(None, (because, *found))}.values())[:_MOST_QUOTES]
    if said := _insistence(scene, quotes, code, len(added) <= _SMALL_EDIT):
        others = [x for x in quotes if x.text != said.text] if because else []
        return Purpose("insisted", WEIGHTS["insisted"], [said, *others][:_MOST_QUOTES])
    if not because or chance < _SURE or _MECHANICAL.search(because.text):
        return None
    asked = scene.request.message.text[:1500] if scene.request.message else ""
    named = [x for x in quotes if _names_fault(x)]
    is_mending = chance >= _SURER and len(added) <= _MENDING_EDIT and _asks_for_a_fix(asked)
    faults = named or [because] * is_mending
    own = _telling(line)
    if not (faults and is_distinctive(keys_of([line])[0])) or _BYSTANDER.match(line):
        return None
    shared = len(own & _telling(" ".join(x.text for x in faults)))
    if not shared and len(added) > _TINY_EDIT:
        return None
    is_review = any(x.kind == "review" for x in quotes) or _REVIEW.search(asked)
    ground = "review" if is_review else "failure"
    # The weightiest are those whose best passage names the fault, in the words of a condition.
    sureness = (
        4
        + (faults[0] is quotes[0]) * (1 + bool(named))
        + min(shared, 2)
        + 2 * bool(_DECIDES.search(line))
    ) / 10
    quotes.sort(key=lambda quote: quote is not faults[0])
    weight = round(WEIGHTS[ground] * chance * sureness, 2)
    return Purpose(ground, weight, quotes) if weight >= _LEAST_WEIGHT else None


def restoration(scene: Scene, line: str) -> Purpose | None:
    """For a line that an earlier edit had taken out: whether this one is said to mend that."""
    found = weigh(scene, _with_neighbours(line, scene.added)).found
    request = scene.quoted_request(scene.edit.turn)
    said = [x for x in (*found, request) if not _MECHANICAL.search(x.text)]
    if not (admission := next((x for x in said if speaks_of_restoring(x.text)), None)):
        return None
    others = [x for x in found if x is not admission]
    return Purpose("restored", WEIGHTS["restored"], [admission, *others][:_MOST_QUOTES])


def _names_fault(quote: Excerpt) -> bool:
    if _MECHANICAL.search(quote.text):
        return False
    text = re.sub(_NO_FAULT, " ", quote.text)
    cues = {cue.lower()[:4] for cue in _FAULT.findall(text)}
    is_sure = _SURE_FAULT.search(text) and (cues or not _ANNOUNCES.match(text))
    return quote.kind == "review" or bool(is_sure) or len(cues) > 1


def _asks_for_a_fix(request: str) -> bool:
    opening = re.sub(_NO_FAULT, " ", request[:_BRIEF])
    is_fix = _SURE_FAULT.search(opening) or re.search(r"(?i)\bfix\b|^\W*findings\b", opening)
    return bool(is_fix) and not _MECHANICAL.search(opening)


def _with_neighbours(line: str, added: list[str]) -> list[str]:
    keys, [key] = keys_of(added), keys_of([line])
    if key not in keys:
        return [line]
    at = keys.index(key)
    above = added[max(at - _NEARBY_LINES, 0) : at]
    return [added[at], *above, *added[at + 1 : at + 1 + _NEARBY_LINES]]


def _insistence(
    scene: Scene, quotes: list[Excerpt], code: list[str], is_small: bool
) -> Excerpt | None:
    """The user's own words, if they are about this line. A plan or a review is someone else's."""
    message = scene.request.message
    said = [x for x in quotes if x.role == "user" and x.kind != "earlier"]
    if message and message.role == "feedback":
        refusal = scene.quoted_request(message.turn)
        is_about_it = is_small or _telling(code[0]) & _telling(refusal.text)
        return refusal if is_about_it and not is_question(refusal.text) else None
    if message and not is_plan(message.text) and len(message.text) < 600:
        said.insert(0, scene.quoted_request(message.turn))
    elif message:
        said = [x for x in said if x.turn != message.turn or x.kind in ("correction", "choice")]
    if not is_small and _BYSTANDER.match(code[0]):
        return None
    if message and _CORRECTS.match(message.text) and _answers_correction(scene, message):
        return scene.quoted_request(message.turn)
    own = _telling(code[0])
    for each in said:
        sentences = list(insistent_sentences(each.text))
        about = each.text if len(each.text) < _BRIEF else " ".join(sentences)
        if sentences and len(own & _telling(about)) >= 2 - is_small:
            return each
    return None


def _answers_correction(scene: Scene, message: Step) -> bool:
    """The one small change that follows "no, because…" is about it, whatever its words."""
    is_reasoned = len(message.text.split()) >= _FEWEST_WORDS and len(message.text) < _BRIEF
    if not is_reasoned or "?" in message.text or message.turn != scene.edit.turn:
        return False
    return len(scene.added) <= _TINY_EDIT and scene.is_turns_only_edit()


def _telling(text: str) -> frozenset[str]:
    return terms(text).union(re.findall(r"\d+", text))
