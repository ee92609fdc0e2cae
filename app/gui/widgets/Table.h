#pragma once

#include "look/Colors.h"

#include <QTreeView>

namespace glovebox {

/// What a Table's cell shows. It is always plain text.
struct Cell {
    QString text;
    Tone tone = Tone::Plain;
    bool isPill = false;
    QString icon;

    /// The answer to a model's data(). `standsOut` tints the whole row.
    QVariant data(int role, Tone standsOut = Tone::Plain) const;
};

/// A flat list with columns that stays at its end while rows arrive, unless the person has scrolled away.
class Table : public QTreeView {
    Q_OBJECT

public:
    /// `samples` has the widest text that each column expects, and nothing for the one that takes the rest.
    Table(QAbstractItemModel *model, const QStringList &samples, QString whenEmpty);

    /// -1 if there is none.
    int selectedRow() const;

Q_SIGNALS:
    void selectedRowChanged();

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    QString m_whenEmpty;
    bool m_followsEnd = true;
};

} // namespace glovebox
