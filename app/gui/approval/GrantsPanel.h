#pragma once

#include "base/Async.h"
#include "base/Text.h"
#include "widgets/RowsModel.h"

#include <QCoreApplication>
#include <QJsonObject>

namespace glovebox {

class Banner;
class EngineLink;

/// A rule that a person has stopped from asking, at one site and for a time.
struct GrantEntry {
    Q_DECLARE_TR_FUNCTIONS(glovebox::GrantEntry)

public:
    QJsonObject json;
    Milliseconds deadline{};

    QString id() const { return json["id"].toString(); }
    Cell byCell() const { return {visibleText(json["by"].toString()), Tone::Muted}; }
    Cell scopeCell() const;
    Cell timeLeftCell() const;
    Cell usesCell() const { return {QString::number(json["uses"].toInteger()), Tone::Muted}; }
};

/// One sandbox's grants, which can be revoked or made lasting in a policy file.
class GrantsPanel : public QWidget {
    Q_OBJECT

public:
    GrantsPanel(EngineLink &engine, QString sandboxId);

Q_SIGNALS:
    void countChanged(int count);

private:
    void setGrants(const QJsonArray &grants);
    QString selectedId() const;
    void revoke();
    void chooseFile();
    void save(const QString &grant, const QString &path);

    EngineLink &m_engine;
    QString m_sandboxId;
    RowsModel<GrantEntry> *m_model;
    Table *m_table;
    Banner *m_outcome;
};

} // namespace glovebox
