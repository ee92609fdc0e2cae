#pragma once

#include <QHash>
#include <QJsonArray>
#include <QWidget>

class QBoxLayout;

namespace glovebox {

class Banner;
class EngineLink;

/// The writes that pages made by themselves and that were refused, each with a button that allows its kind.
class BackgroundWrites : public QWidget {
    Q_OBJECT

public:
    BackgroundWrites(EngineLink &engine, QString sandboxId);

    /// Takes the `refused_writes` of `network.watch`.
    void setRefused(const QJsonArray &writes);

private:
    QWidget *makeRow(const QJsonObject &write);

    EngineLink &m_engine;
    QString m_sandboxId;
    QBoxLayout *m_list;
    Banner *m_outcome;
    /// By all that a row's button would allow, so that it never comes to stand for something else.
    QHash<QByteArray, QWidget *> m_rows;
};

} // namespace glovebox
