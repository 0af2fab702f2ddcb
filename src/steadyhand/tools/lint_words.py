"""The words by which `lint` reads names and descriptions, in English and Chinese."""

import re


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


WRITES = _set("""accept activate add append apply approve archive assign attach ban block book buy
cancel change charge clear close commit complete confirm copy create deactivate decline delete
deploy destroy disable dismiss draft drop edit email empty enable enroll erase forget forward grant
import insert install invite issue kill lock mail mark merge modify move notify order overwrite
patch pay place post publish purchase purge push put reboot record refund register reject remember
remove rename renew replace reply reschedule reserve reset restart restore revoke save schedule send
set share ship start stop store submit subscribe switch sync tag terminate text toggle transfer
truncate turn uninstall unlock unsubscribe update upload upsert wipe withdraw write""")

VERBS = WRITES | _set("""abort acknowledge adjust aggregate alert allocate annotate answer ask
assess audit authenticate backup bind brew bring broadcast browse build calc calculate call capture
check choose clean click clone collect combine compare compile compose compress compute configure
connect convert count crawl crop debug decode decrypt define delegate deliver deposit derive
describe detect determine diagnose diff dim discover dispatch display divide do download draw dump
echo embed encode encrypt end ensure enter escalate estimate evaluate execute exit expand explain
explore export extend extract fetch fill filter find finish fix flag flush fold follow forecast fork
format generate geocode get give go grade grep group handle has hash hide hold increase index infer
inspect interpret invoke is join label launch leave lend like link lint list listen load locate log
login logout look lookup lower make manage map match measure migrate monitor mount multiply mute
navigate open pack parse pause peek perform pick pin ping plan play plot poll postpone predict
prepare press preview print process provide provision prune pull query queue quote raise rank rate
read receive recommend reduce refresh release remind render rent repair repeat report request
research resolve respond resume retrieve return reverse revert review roll rollback rotate round run
sample say scale scan score scrape scroll search see select sell shift shorten show shut shutdown
sign simulate skip snooze solve sort speak spell split subtract suggest sum suspend swap take tell
test think trace track trade train transcribe transform translate trigger trim try type use validate
view visit vote wait wake walk warn watch zip""")

# These verbs are as often the thing that a name is about: order_status, file_delete.
NOUNS_TOO = _set("""alert archive audit backup block book call change charge commit deposit draft
email flag forecast group import index invite issue label link log mail map order patch place plan
post process purchase queue quote rate record refund release report request review schedule score
store tag test text trade train transfer""")
NOUN_ENDINGS = _set("""count data detail details history info information lookup search status
summary tool total""")

# These may be done to values that were given, and then change nothing.
ON_VALUES = _set("add append apply complete drop insert merge remove replace text truncate")

# Verb -> the first of its group.
SYNONYMS = {
    verb: group.split()[0]
    for group in (
        "get fetch retrieve read load show view look lookup check query",
        "search find",
        "add create insert make",
        "delete remove erase drop",
        "update change edit modify",
        "book reserve",
        "calculate compute calc",
        "run execute",
    )
    for verb in group.split()
}
PADDING = _set("a an the my up data info information detail details tool new v")

COMPUTES = re.compile(
    r"(?i)^(?:calculate|compute|work out|find|return)s?\b|\b(?:numbers|integers|sum)\b"
    r"|^(?:计算|求|返回)|相加|之和|两个\w?数"
)
SAYS_WHEN = re.compile(
    r"(?i)\b(?:when(?:ever)?|if (?:the |a )?(?:user|customer|you|they|someone|asked)|useful|ideal"
    r"|best for|not for|only (?:for|if|after)|instead of|prefer)\b"
    r"|(?:^|[.;:,\n] {0,8}|\b(?:always|only|never|not|should|must|be) )(?:used?|call(?:ed)?)\b"
    r"|时[，, ]?[才再请应可就先]{0,2}(?:使用|调用|用)|用于|适用|适合|用来|场景|时机|何时"
    r"|(?:当|如果|若)用户|用户[^。]{1,60}时|[前后][，,]?[才再先]?(?:使用|调用)"
)
STATES_RULE = re.compile(
    r"(?i)\b(?:only|must|never|not|no|cannot|\w+n't|always|before|after|first|unless|without"
    r"|at (?:most|least)|up to|max\w*|min(?:imum)?|limit\w*|require[sd]?|format\w*|defaults?"
    r"|exact\w*|leave|omit|such as|e\.g|example|separated|one of|between|within|should|each"
    r"|permanent\w*|irreversibl\w+|confirm\w*|returned by|comes? from|[a-z0-9]+_[a-z0-9_]+)\b"
    r"|只|仅|必须|须|不|无法|禁止|勿|先|之[前后]|最[多少长大小]|至[少多]|格式|默认|例如|比如|留空|分隔"
    r"|确认|来自|以内|单位|规则|注意"
)
IS_DATE = re.compile(
    r"(?i)yyyy|\bhh:mm|\biso[ -]?8601|\brfc[ -]?3339"
    r"|^(?:the |an? )?(?:\w+ )?date(?:[.,(]|$| (?:of|to|on|in|for|when)\b)|^\w{0,8}日期(?:$|\W)"
)
DATE_NAMES = _set("""at birthdate birthday date dates datetime day deadline dob due since time
timestamp until""")
CHOICE_NAMES = _set("mode priority severity status unit units")
FREE_NAMES = _set("body content description keyword keywords message name query text title words")

_WORD = r"[\w-]{1,20}"
_QUOTED = r"""["'`“‘「][^"'`“”‘’「」]{1,30}["'`”’」]"""
LISTS_CHOICES = re.compile(
    r"(?i)\b(?:one of(?! (?:the|your|their|our)\b)|(?:allowed|valid|possible) values|options:"
    r"|choices)|可选值|取值|可选[:：]|只能是|之一"
    rf"|{_QUOTED} ?(?:,|，|、|/|\||,? ?or|或者?) ?{_QUOTED}"
    rf"|(?:^|[:：(（] ?|\beither |\bbe ){_WORD}(?: ?[/|] ?{_WORD}){{1,20}}(?:$|[.。)）])"
    rf"|(?:[:：(（] ?|\beither |\bbe ){_WORD}(?:(?:, ?|、){_WORD}){{0,20}}"
    rf"(?:,? or |、| ?或者? ?){_WORD}(?:$|[.。)）])"
    rf"|(?:^|[:(] ?){_WORD}(?:, {_WORD}){{1,20}}(?:,? or {_WORD}(?:$|\.)|\))"
)
GIVES_EXAMPLES = re.compile(r"(?i)such as|e\.g|for example|\blike\b|\betc\b|如|等(?![级于待])|…")
