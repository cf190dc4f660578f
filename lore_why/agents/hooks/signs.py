"""The phrases by which a sentence shows that something was settled, in each language."""

import re

_CHOICE = r"(?:instead of|rather than|over|because|since|not)\b"
_USER = (
    r"\b(?:we|i)(?:'ve| have)? (?:decided|settled on|ruled out)\b|\bfrom now on\b"
    rf"|\b(?:let's|we'll|we will|we're) (?:go(?:ing)? with|stick with|use)\b.*\b{_CHOICE}"
    r"|(?:^|[,:] |\b(?:we|must|should) )(?:never|must not)\b.*\b(?:because|otherwise)\b"
    r"|\b(?:do not|don't) (?:ever )?use\b.*\bbecause\b|^decision:"
    r"|\bwe (?:must not|(?:must|should|can) never|should not|(?:always|never) want)\b"
    r"|\bwe don't want\b.*\b(?:so|because)\b|\bon purpose\b|(?:\bis|'s) intentional\b"
    r"|^(?:no,? )?(?:use|keep)\b.*\b(?:instead of|rather than)\b.*\bbecause\b"
    r"|\bwe (?:agreed (?:to|on|that)|chose|rejected|went with)\b|\bgoing forward\b"
    r"|\bwe(?:'ve| have)? (?:already )?tried\b.*\b(?:but|and it)\b"
    r"|(?:\bis|'s) (?:deliberate|by design)\b|\bwe (?:explicitly|deliberately) (?:ch|decid|pick)"
    r"|\bwe should (?:use|be using|keep)\b.*\b(?:instead of|rather than)\b"
    r"|^(?:no,? |please )?never (?:use|store|log|call|add|change|edit|delete|remove|import)\b"
    r"|^(?:no,? |please )?always use\b|\bmust (?:never|always|stay|remain)\b",
    r"我们?(?:已经?)?决定|从(?:现在|今)(?:开始|起|以后|往后)|以后(?:都|一律|不要|别)"
    r"|永远不要|绝对不[要能]|是(?:故意|有意)的|(?:不要|不能|别)用.*因为|改用.*因为",
    r"(?:こと|方針)に(?:した|しました|します|決め)|今後は|意図的",
    r"\b(?:мы|я) решил[иа]?\b(?! (?:эту )?(?:проблем|задач))|\bотныне\b"
    r"|^никогда не \w+[йи](?:те)?\b"
    r"|\bне используй(?:те)?\b.*\b(?:потому|так как)\b"
    r"|\bэто (?:сделано )?(?:намеренно|специально)\b",
    # Spanish and Portuguese, French, German
    r"\b(?:decidimos|hemos decidido|a partir de (?:ahora|agora)|de agora em diante|nunca uses?)\b",
    r"\b(?:nous avons|on a|j'ai) décidé\b|\bà partir de maintenant\b|\bn'utilisez? jamais\b",
    r"\b(?:wir haben|ich habe)\b.*\b(?:entschieden|beschlossen)\b|\bab (?:jetzt|sofort)\b",
)
_ASSISTANT = (
    rf"(?:^|\b(?:we|i)(?:'ve| have)? )(?:decided|chose|opted|went with)\b.*\b{_CHOICE}"
    r"|\b(?:we|i)(?:'ve| have)? (?:decided against\b|(?:rejected|ruled out)\b.*\bbecause\b)"
    r"|\bi (?=.*\b(?:deliberately|intentionally|on purpose)\b).*\b(?:because|since)\b",
    r"我们?(?:决定|选择了?|选用了?).*(?:而不是|而非|因为)",
    r"\b(?:мы|я) (?:выбрал|решил)[иа]?\b.*\b(?:вместо|а не|потому что|так как)\b",
)
SIGNS = {
    "user": re.compile("|".join(_USER), re.IGNORECASE),
    "assistant": re.compile("|".join(_ASSISTANT), re.IGNORECASE),
}
QUESTION = re.compile("[?？¿]|[吗呢か][。]?$")
