#pragma once

#include "gateway/ConnectionRecord.h"

#include <QJsonArray>

namespace glovebox {

/// The background writes that were refused without a card, one for each host and shape.
class RefusedWrites {
public:
    struct Entry {
        QString id;
        Endpoint endpoint;
        Write write;
        qint64 count = 0;
        QString time;
    };

    void add(const Endpoint &endpoint, const Write &write);
    Result<Entry> take(const QString &id);
    /// The newest first.
    QJsonArray toJson() const;

private:
    QList<Entry> m_entries;
};

} // namespace glovebox
