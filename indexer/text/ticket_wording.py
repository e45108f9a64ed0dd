"""The stock wording of tickets. The patterns are for folded text, in which all Chinese is Simplified."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_ELDERS = "(?:老师|大佬|大神|专家|同学|前辈)们?"
_LOOK = "(?:看|查|排查|确认|分析|处理|判断|定位|解决|回复){1,2}"
_EVERYONE = "(?: (?:all|team|there|support|guys|folks|everyone))"

POLITENESS = _any_of(
    # Greetings
    rf"(?:[你您]们?|大家)好(?=[\s，,。!！:~]|$)|哈[啰喽]|各位(?:{_ELDERS})?好?|{_ELDERS}好?(?=[，,。!！:])",
    rf"^\W*(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?:{_EVERYONE}+\b|(?=[,.!:]|$))",
    # Pleas
    rf"(?:麻烦|请|烦请|还请|希望|能否|能不能|可以)?(?:你们|您|大家|官方)?(?:尽快|帮忙|帮我们?|协助){{1,3}}{_LOOK}一?下?看?",
    rf"(?:麻烦|烦请|请)(?:你们|您)?{_LOOK}一?下|在线等|(?:挺|很|比较|特别)着?急的?|急急+|求助|求大[佬神]|不好意思|打扰了|如题",
    r"\b(?:(?:can|could|would) (?:you|someone|anyone) )?(?:please )?(?:take|have) a look\b",
    r"\bplease (?:help|advise|check|investigate)\b|\basap\b",
    r"\bany (?:ideas?|help|advice|suggestions?|pointers?|hints?)\b(?: (?:is|would be) (?:\w+ )?appreciated)?",
    # Asking whether the fault is known
    r"(?:有没有|是否有|有无|有人|有)(?:人|遇到|碰到|见|过){0,4}(?:类似|相似|同样|一样|相同)的?(?:案例|问题|情况|经验|状况)吗?",
    r"有(?:没有)?人(?:遇到|碰到)过吗?",
    r"(?:这|这个)?(?:是不是|是否是?|算|是)(?:一?个)?(?:已知的? ?(?:问题|缺陷|bug)| ?bug) ?[吗么]?(?=[\s，,。?？!！]|$)",
    r"\bis (?:this|it|that) (?:an? )?(?:known(?: (?:issue|bug|problem))?|bug|expected)(?= ?[?.]|$)",
    r"\bhas any(?:one|body) (?:else )?seen this\b(?: before)?",
    # Thanks
    r"(?:非常|十分|万分)?(?:感谢|谢谢|多谢)(?:大家|各位|您|你们)?了?(?=[\s，,。!！~]|$)|辛苦了",
    r"\b(?:many )?thank(?:s| you)\b(?: (?:in advance|a lot|so much|very much))?|\b(?:best|kind) regards\b",
)

# A form's heading stands between brackets, before a colon, or alone on its line.
LABEL = re.compile(
    r"[\s#*>=-]*+(?:\d\. ?)?"
    r"(?:[【\[](?P<inside>[^】\]]{1,60})[】\]]|(?P<before>[^:?？*]{1,70}?) ?(?:\([^)]*\))?(?:[:?？*]+|$))[\s*:]*"
)
TITLE_LABEL = _any_of(r"(?:问题|工单)?(?:标题|主题|主旨)|title|subject|summary")
EXPECTATION_LABEL = _any_of(
    r"(?:预期|期望|期待)的?(?:结果|行为|效果|表现)?是?(?:什么)?",
    r"(?:what (?:did you|is|was) )?expect(?:ed)?(?: (?:results?|behaviou?r|output|to see|to happen))?",
)
SETUP_LABEL = _any_of(
    r"(?:[a-z .-]{1,16}|使用|运行|部署|系统|测试|软件|硬件|集群|当前)?"
    r"(?:环境|版本号?|操作系统|浏览器|资源配置|拓扑)(?:信息|资讯|情况)?",
    r"(?:what is your )?(?:[\w.-]+ )?(?:version|environment|system info|platform|browser|user agent)s?|os|env|部署方式",
)
STORY_LABEL = _any_of(
    r"(?:遇到的|实际的?|当前|故障|错误|报错|相关|详细|补充|其他|复现|重现|操作|最小|bug ?)*+"
    r"(?:问题|现象|描述|结果|行为|步骤|路径|方式|代码|日志|记录|信息|讯息|说明|背景|附件|概述|影响|及|截图|监控|链接|/|:)++",
    r"(?:minimal |actual |current |observed |additional |relevant |error |bug |problem |issue )?"
    r"(?:description|details|behaviou?r|results?|context|information|logs?|log (?:files|output)|report|problem)",
    r"(?:steps )?to reproduce(?: the \w+)?|(?:minimal )?reproduc\w+(?: (?:steps?|link))?|screenshots?",
    r"how (?:can we|to) reproduce(?: it)?|describe the \w+|anything else(?: we need to know)?",
    r"what (?:happened|did you (?:do|see)(?: instead)?|is actually happening)",
)
# A form's comments, tick boxes and pictures.
FORM_MARKUP = re.compile(
    r"<!--(?:[^<]{0,2000}?)-->|^[ \t]*[-*] \[[ xX]\].*|!\[[^\]\n]{0,200}\]\([^)\n]{0,500}\)|_No response_"
    r"|![\w.-]{1,100}\.(?:png|jpe?g|gif)[^!\n]{0,60}!|</?(?:details|summary|img|br)\b[^>\n]{0,500}>",
    re.MULTILINE,
)
FENCE = re.compile(r"```|~~~|\{(?:code|noformat)\b")
CODE = re.compile(
    r"(?i:^\W*+(?:select\b.+\bfrom|insert into|update \S+ set|delete from|with \w+ as ?\(|explain|set @|mysql>"
    r"|(?:create|alter|drop) (?:table|index|view|database)) )"
    r"|^\s*+(?:\$ |>>> |[<{}|+]|(?:import|const|let|var|def|func|return) )|[;{}]$|^\s*+[\w.-]++ ?= ?\S++$"
)
# What does work, or was expected.
CONTRAST = _any_of(
    r"没事|没有?问题|(?<![不非])正常[的了]?\W*$|就好了|是好的|就可以了?\W*$|没毛病",
    r"^\W*(?:预期|期望|按理|照理|理论上)",
    r"\b(?:works?|worked|is|was|are|were|runs?|ran|running) (?:just )?(?:fine|ok|okay|correctly|as expected)\b",
    r"\b(?:I|we)(?:'d| would)? expect|^\W*expected\b",
)
MACHINES = _any_of(
    r"\b\d+ ?c ?\d+ ?G|(?<!\d)\d+ ?(?:[个台] ?[a-z节]|节点|nodes?\b|cores?\b)",
    r"(?:生产|测试|线上|正式)(?:环境|集群|丛集)",
    r"\b(?:ubuntu|centos|debian|rhel|macos|windows) ?\d|(?<![\w.])v?\d+\.\d+\.\d+\b",
)


def name_in(label: re.Match[str] | None) -> str:
    """Return the heading's own words in a match of `LABEL`."""
    return (label["inside"] or label["before"]).strip() if label else ""


def is_form_heading(heading: str) -> bool:
    """Say whether a heading, such as "Steps to reproduce", could stand in any report."""
    name = name_in(LABEL.fullmatch(heading))
    return any(kind.fullmatch(name) for kind in (TITLE_LABEL, EXPECTATION_LABEL, SETUP_LABEL, STORY_LABEL))
