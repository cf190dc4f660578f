"""The words that say nothing about a text's subject."""

import re

from lore_why.language.words import is_unspaced

_ENGLISH = """a about again all also am an and any anybody anyone anything are aren as at be because
been before being both but by can cannot could couldn d did didn do does doesn doing don done each
else ever for from get gets got had has have having he her here him his i if in instead into is isn
it its just let ll m may me might must my no nor not of on one only or other our ours over please
rather re really s shall she should shouldn so some someone something such t tell than that the
their them then there these they this those to too up us ve very was wasn we were weren while will
with won would wouldn you your"""
_RUSSIAN = """а без бы был была были было быть в вместо во вот все всё вы да для до его ее её если
есть же за и из или им их к ко ли мы на над нам нас наш наша наше наши не нет но о об он она они оно
от по под при про с со так там то тут у уже чем что чтобы эта эти это этот я"""
_GERMAN = "das dem den der ein eine ist mit nicht und von warum werden wie wieso wir wird zu"
_OTHERS = """como con cuando de del el en es la las los para por porque que se un una y ce des du
est et le les nous pas pour qui une ao da dos em não os um uma"""
_ASKING = """how what when where whether which who whom whose why choose chose chosen decide decided
happen happened happens pick picked reason reasons use used uses using где зачем как какая какие
каким какое какой когда кто почему выбрали решили используем используется cómo cuál qué pourquoi
quel quelle warum wieso"""
ASKING = frozenset(_ASKING.split())  # they only make it a question
STOP_WORDS = ASKING.union(f"{_ENGLISH} {_RUSSIAN} {_GERMAN} {_OTHERS}".split())
_CHINESE = (
    "为什么|為什麼|为何|什么|什麼|怎么样|怎么|怎麼|怎样|如何|哪些|哪个|哪里|我们|我們|你们|是否"
    "|而不是|这个|那个|请问|应该|可以|使用|选择|[的了吗嗎呢吧是在和与把被要]"
)

# Too common to be a subject, which a short history cannot tell from its own counts.
_VAGUE = """acceptable add added allowed banned disallowed forbidden prohibited
go goes good know like look make many much need ok okay
possible put say still take thing things think want way within work works
можно надо нужно сколько"""
VAGUE = frozenset(_VAGUE.split())


def without_stop_words(word: str) -> list[str]:
    """What is left of a word, or of a run of Chinese."""
    if is_unspaced(word):
        return [part for part in re.split(_CHINESE, word) if part]
    return [] if word.casefold() in STOP_WORDS else [word]


def has_german(words: list[str]) -> bool:
    return not set(_GERMAN.split()).isdisjoint(word.lower() for word in words)
