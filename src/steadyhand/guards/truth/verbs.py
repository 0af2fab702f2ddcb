"""The verbs of change, and which tools can make each of them true."""

from steadyhand.guards.truth.reading import Groups, words

# An action: its English verbs as base/past, and its Chinese ones.
_ACTIONS = {
    "send": "send/sent email/emailed mail/mailed forward/forwarded reply/replied notify/notified "
    "tell/let_[a-z]+(?<!me)(?<!you)_know text/texted message/messaged share/shared 发送 发出 发给 "
    "发过去 寄出 转发 回复 通知 分享 发(?![现生布货票起挥展烧])",
    "invite": "invite/invited 邀请",
    "publish": "publish/published post/posted submit/submitted upload/uploaded deploy/deployed "
    "push/pushed merge/merged 发布 申请 提交 上传 部署 合并",
    "book": "book/booked reserve/reserved schedule/scheduled "
    "book/made_(?:a|the|your)_(?:booking|reservation) 预订 预定 预约 约(?![^好上]) 安排 "
    "订(?![单阅])",
    "pay": "pay/paid refund/refunded transfer/transferred buy/bought purchase/purchased "
    "order/ordered charge/charged refund/issued_(?:a|the|your)_refund "
    "order/placed_(?:an|the|your)_order 支付 缴纳 缴费 付款 退款 转账 购买 买(?![^好到]) 下单",
    "cancel": "cancel/cancelled cancel/canceled unsubscribe/unsubscribed 取消 撤销 退订",
    "restart": "restart/restarted reboot/rebooted install/installed 重启 安装",
    "add": "add/added create/created save/saved insert/inserted put/put set/set log/logged "
    "record/recorded file/filed place/placed store/stored copy/copied 添加 登记 新增 新建 创建 "
    "保存 加入 加到 加上 加进 记下 记录 写入 设置 复制 加(?![班载油]) 建(?!议) 设(?![备计])",
    "delete": "delete/deleted remove/removed clear/cleared erase/erased trash/trashed wipe/wiped "
    "purge/purged 删除 删掉 移除 清空 清除 清理 删",
    "change": "update/updated change/changed edit/edited modify/modified rename/renamed move/moved "
    "reschedule/rescheduled postpone/postponed assign/assigned reassign/reassigned "
    "archive/archived tag/tagged reset/reset enable/enabled disable/disabled turn/turned "
    "approve/approved restore/restored 更新 修改 更改 重命名 移动 移到 调整 推迟 分配 指派 归档 "
    "重置 批准 恢复 开启 启动 停止 暂停 锁定 解锁 调[到高低成] 关[掉上]?(?![于注系联键心闭的]) 挪 "
    "改",
    "finish": "mark/marked complete/completed close/closed resolve/resolved 标记 标为 关闭 勾掉",
    "draft": "draft/drafted 起草 草稿",
}


def _forms(index: int) -> dict[str, str]:
    return {
        action: " ".join(verb.split("/")[index] for verb in words(verbs))
        for action, verbs in _ACTIONS.items()
    }


ASKED = Groups(_forms(0))
DONE = Groups(_forms(-1))
PAST_FORMS = frozenset(verb for verbs in _forms(-1).values() for verb in words(verbs))

# These can also be done to a text, within the answer itself.
EDITING = frozenset({"add", "delete", "change", "finish", "draft"})

# To create one of these is to pay, or to send.
MADE = Groups({"pay": "orders? payments? checkout", "send": "messages? e?mails? comments? sms"})

# What else a tool named for an action may fairly be said to have done.
ALSO = {
    "send": {"publish", "draft", "invite"},
    "invite": {"send", "add", "book"},
    "publish": {"send", "add", "change", "pay"},
    "book": {"add", "change", "invite"},
    "pay": {"add", "book", "publish"},
    "cancel": {"delete", "change", "finish"},
    "restart": {"change", "add"},
    "add": {"book", "change", "publish", "draft", "finish", "invite"},
    "delete": {"cancel", "change"},
    "change": {"add", "finish", "cancel", "book", "invite"},
    "finish": {"change", "add"},
    "draft": {"add", "change"},
}
