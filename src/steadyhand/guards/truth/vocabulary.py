"""The general English and Chinese that the rules share. See `phrases` for the notation."""

from steadyhand.guards.truth.reading import Groups, phrases

# What tools list. A noun missing here still counts if the tool's name or the request has it.
THINGS = Groups(
    {
        "todo": "to-?dos? tasks? reminders? chores? 待办事项 待办 任务 提醒",
        "event": "events? meetings? appointments? calendars? agendas? 会议(?!室) 日程 日历 安排 "
        "活动 行程 会(?![\\u4e00-\\u9fff])",
        "mail": "e-?mails? mails? messages? inbox 邮件 消息 短信 收件箱 信(?![\\u4e00-\\u9fff])",
        "order": "orders? purchases? 订单",
        "file": "files? documents? docs? director(?:y|ies) dir folders? 文件 文档",
        "article": "articles? documents? docs? knowledge papers? 文章 文档 资料 论文",
        "ticket": "tickets? issues? bugs? 工单 缺陷",
        "room": "rooms? 会议室 房间",
        "booking": "bookings? reservations? appointments? 预订 预约",
        "person": "contacts? customers? clients? users? employees? members? people staff "
        "attendees? participants? guests? 联系人 客户 用户 员工 成员 同事 (?<![\\u4e00-\\u9fff])人",
        "invoice": "invoices? bills? 发票 账单",
        "payment": "payments? transactions? expenses? charges? 交易 支出 消费 报销单? 流水",
        "product": "products? inventory cart 购物车 商品 产品",
        "parcel": "packages? parcels? shipments? deliver(?:y|ies) 包裹 快递",
        "journey": "flights? trains? 航班 飞机 车次 列车",
        "note": "notes? memos? 笔记 备忘录?",
        "alert": "alerts? alarms? warnings? notifications? 告警 报警 预警 警报 通知",
    }
)
ANY_THING = phrases(
    "items? results? entry entries records? rows? match(?:es)? things? hits? 结果 记录 事项 事情 "
    "事 数据 内容"
)

STATES = Groups(
    {
        "open": "open pending incomplete unfinished uncompleted outstanding remaining remains? "
        "left unresolved undone active todo(?=$) to_go (?:need_)?to_(?:do|complete|finish|handle) "
        "需?要(?:处理|完成|做) (?:not|n't)_(?:yet_)?(?:done|completed?|finished|resolved|closed) "
        "未完成 没有?完成 没有?做完? 待完成 待处理 未处理 未解决 没解决 未关闭 剩下 剩余 剩 "
        "待办(?=$)",
        "done": "done completed? finished closed resolved 已经?完成 完成了? 做完 已解决 已关闭 "
        "已处理",
        "underway": "in[-_]progress ongoing running 进行中 处理中 运行中",
        "unread": "unread unseen new(?=_(?:e-?)?mail|_message) 新(?=邮件|消息) 未读 没读 没看",
        "read": "read seen 已读",
        "shipped": "shipped dispatched 已经?发货",
        "unshipped": "unshipped (?:not|n't)_(?:yet_)?shipped 未发货 待发货 没有?发货",
        "delivered": "delivered 已送达 已签收",
        "cancelled": "cancell?ed 已经?取消",
        "paid": "paid 已支付 已付款?",
        "unpaid": "unpaid (?:not|n't)_(?:yet_)?paid 未支付 未付款? 待付款 待支付 没付款?",
        "overdue": "overdue late past_due 逾期 过期",
        "urgent": "urgent high(?:[-_]priority)? critical 紧急 高优先级",
        "failed": "failed failing 失败",
        "free": "free available vacant 空闲 可用",
        "taken": "booked busy occupied 已预订 占用",
    }
)
_PAIRS = [("open", "done"), ("unread", "read"), ("unpaid", "paid"), ("unshipped", "shipped")]
OPPOSITE = {a: b for x, y in [*_PAIRS, ("free", "taken")] for a, b in ((x, y), (y, x))}

# Not a statement of what is: an offer, a plan, a condition, a guess.
UNREAL = phrases(
    "if unless once when whenever whether until will 'll would 'd could can may might should shall "
    "must maybe perhaps possibl[ey] probably try please let_me going_to about_to want wants "
    "suggest[a-z]* recommend[a-z]* consider e\\.g example such_as usually typically generally "
    "in_general assuming suppose make_sure 如果 若 假如 一旦 是否 要不要 可以 可能 也许 或许 建议 "
    "(?<![申邀])请(?![假求]) 将会 即将 稍后 打算 试试 尝试 例如 比如 通常 一般 的话 吗 需要我 才能 "
    "等(?=.{1,12}[再后])"
)
DENIAL = phrases(
    "no not never nothing none neither nor without cannot unable [a-z]+n't fail[a-z]* denied "
    "declined rejected refused 没 未(?!来) 无 不(?![过错少]) 失败 拒绝"
)
_SETBACKS = (
    "not never nothing neither cannot unable (?!don't)[a-z]+n't fail[a-z]* denied declined "
    "rejected refused sorry apolog[a-z]* unfortunately errors?(?!_rate) unavailable unreachable "
    "timed_out timeout problem(?<!no_problem) trouble wrong expired skip[a-z]* unknown unclear "
    "unsure interrupted approval waiting blocked instead (?:un|in)[a-z]+[ai]ble temporar[a-z]+ "
    "retry snag glitch hiccup outage having_issues an_issue no_[a-z]+_(?:was|were|has|have) "
    "没(?!问题|有?其他|有?别的) 未(?!来) 无法 不(?![过错少用客会]) 失败 拒绝 抱歉 遗憾 [出报]错 "
    "错误 超时 异常 故障 过期 跳过 中断 批准 暂时 重试 繁忙 挂了 崩 宕 出了?点?问题"
)
# The answer owns up that an action went wrong; or also that a read did, or came back empty.
SETBACK = phrases(_SETBACKS)
ADMISSION = phrases(
    f"{_SETBACKS} no nope none zero (?<![\\d:.])0(?![\\d:.]) nor don't empty clear(?!_sk) "
    "blank free quiet (?:wide|looks)_open without_(?:luck|success) nobody to_yourself available "
    "down offline locked caught_up up_short missing lacks? too_long rate_limit "
    "(?:request|lookup|api|service|connection|feed|database)(?!_(?:says|shows|reports)) taken "
    "booked full busy occupied sold_out [已客订约排爆]满 满[了员] 缺(?![货陷席]) 闲 轻松 售罄 "
    "[售卖]完 占 没 无 空 零 问题 维护 (?:接口|请求|服务|网络|连接|数据库)(?!显示)"
)

DAYS = phrases(
    "today tomorrow yesterday (?:mon|tues|wednes|thurs|fri|satur|sun)day week weekend month "
    "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*_\\d{1,2}(?:st|nd|rd|th)? "
    "\\d{4}-\\d\\d-\\d\\d [今明昨后当][天日] [本这下上]个?(?:周|星期|月)[一二三四五六日末]? "
    "(?:周|星期)[一二三四五六日天末] \\d{1,2}_?月(?:_?\\d{1,2}_?[日号])?"
)
# Words that narrow a list in a way that the rules do not verify.
NARROWING = phrases(
    "over under above below than before after between since until with without except excluding "
    "besides apart otherwise about regarding related involving mention[a-z]* contain[a-z]* from by "
    "that where need needs important top first last latest oldest newest [a-z]{3,}est most "
    "assigned morning afternoon evening tonight noon conflicts? overlap[a-z]* should 超过 大于 "
    "小于 高于 低于 以上 以下的 之前 之后 以前 以后 除了 关于 有关 相关 包含 来自 需要 重要 "
    "最(?!近) 上午 下午 晚上 早上 中午 冲突 其中 [跟和与]"
)
# Words that leave a count as it is.
NEUTRAL = phrases(
    "i you we there here it they that this these those the a an your my our me is are was were be "
    "been has have had got get do does 's 've 're 'm s ve re m found find see recent recently "
    "等着 made enrolled spotted located retrieved fetched identified discovered noticed owns? "
    "exists? yet then so_far (?:项目|团队|部门|小组)(?=[共有里中一目]) signed_up recorded count "
    "counted number to_be_exact came_across turns_out can show shows showed list lists listed "
    "return returns returned contains? includes? holds? 包含 包括 turned came back up search "
    "checked look looks like seems in on at for of to as total altogether overall all only just "
    "exactly currently current now right still already today's scheduled planned lined due coming "
    "upcoming matching calendar schedule agenda inbox folder directory account system queue plate "
    "file day moment present time all_told grand exactly precisely actually apparently appears? "
    "according based tracked stored saved sitting set logged registered on_the_books ahead plate "
    "whole entire pulled quick summary overview s 截至 根据 一下 这边 手头 现有 存在 总 整整 正好 "
    "please cart store library database warehouse workspace repo drive 仓?库 网盘 购物车 吗 "
    "record sure ok okay yes well so good great news placed received waiting any next 你 您 我们? "
    "的 了 有 [一总]?共[有计]? 总计 该 此 本 这些 合计 总数 目前 现在 当前 只 仅 还 就 是 在 "
    "里面? 中 下面? 上 为 帮 给 已经? 查询?到? 找到 搜索?到? 检索到 发现 显示 看到? 收到 返回 "
    "以下 如下 这里? 都 均 全部 所有 列表 清单 日历 日程 安排 收件箱 文件夹 目录 系统 账[户号] "
    "名下 分别 好 哦 呢 啦 任何 相关 暂时? 最近 符合条件 匹配 状态 处于"
)
