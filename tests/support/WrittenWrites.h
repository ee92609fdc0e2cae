#pragma once

#include "support/TestEngine.h"
#include "support/WrittenSession.h"

namespace glovebox::test {

/// A write to mail.test as the engine logs it, with `facts` and `texts` laid over it. In both, ' stands for ".
inline Event writeEvent(const QString &facts, const QMap<QString, QString> &texts = {})
{
    Event event{EventKind::Network,
                json("{'protocol': 'https', 'port': 443, 'verdict': 'allow', 'rule': 'network.writes',"
                     " 'classified': true, 'write': true}")
                    .toObject(),
                {{"host", "mail.test"},
                 {"method", "POST"},
                 {"url", "https://mail.test/"},
                 {"summary", "POST https://mail.test/"},
                 {"shape", "POST / action=send"},
                 {"headline", "Send to bob@corp.test: Invoice"},
                 {"fields", toJson(json("[{'name': 'action', 'value': 'send'},"
                                        " {'name': 'to', 'value': 'bob@corp.test', 'typed': true},"
                                        " {'name': 'cc', 'value': '', 'folded': true}]"))}}};
    const QJsonObject changes = json('{' + facts + '}').toObject();
    for (const QString &name : changes.keys())
        event.facts[name] = changes[name];
    event.texts.insert(texts);
    return event;
}

/// A sign-in, a mail that alice approved, a statement that the policy let through and that failed, and two kinds of
/// refusal. Returns the `seq` of the click on Send.
inline qint64 addMailAndDrop(WrittenSession &session)
{
    session.add(writeEvent("'write': false, 'harmless': 'sign-in'", {{"headline", ""}}));
    const qint64 send = session.act(actionOf(gesture::Click{QPoint(300, 200)}), {.texts = {{"label", "Send"}}});
    const qint64 mail = session.add(writeEvent(formatted("'step': %1, 'by': 'alice', 'request': 'r-1'", send)));
    for (int poll = 0; poll < 3; ++poll) {
        session.add(writeEvent("'verdict': 'deny', 'rule': 'network.background'", {{"shape", "POST /stats"},
                                                                                   {"headline", "Send statistics"},
                                                                                   {"fields", "[]"},
                                                                                   {"reason", "No input led to it."}}));
    }
    const qint64 command = session.add({EventKind::Exec, {}, {{"command", "./drop"}}});
    const qint64 drop = session.add(writeEvent(formatted("'step': %1, 'rule': 'network.trust', 'port': 8443", command),
                                               {{"host", "db.test"},
                                                {"url", "https://db.test:8443/"},
                                                {"headline", "Run drop table scratch"},
                                                {"fields", R"([{"name":"query","value":"drop table scratch"}])"}}));
    session.add({.kind = EventKind::NetworkResult, .facts = {{"status", 500}}, .action = drop});
    session.add({.kind = EventKind::NetworkResult, .facts = {{"status", 200}}, .action = mail});
    session.add(
        writeEvent("'verdict': 'deny'", {{"headline", "Send to eve@corp.test"}, {"reason", "A person denied it."}}));
    return send;
}

} // namespace glovebox::test
