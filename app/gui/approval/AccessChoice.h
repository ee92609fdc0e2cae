#pragma once

#include <QWidget>

class QBoxLayout;

namespace glovebox {

class Label;

/// On a site's card: what the agent may change there. It starts at asking.
class AccessChoice : public QWidget {
    Q_OBJECT

public:
    /// `offers` are the approval's.
    explicit AccessChoice(const QStringList &offers);

    /// As `approval.decide` takes it.
    const QString &access() const { return m_access; }

Q_SIGNALS:
    void changed();

private:
    void addChoice(QBoxLayout *list, const QString &access, const QString &text, const QString &meaning);

    QString m_access;
    Label *m_meaning;
};

} // namespace glovebox
