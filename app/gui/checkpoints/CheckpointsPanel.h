#pragma once

#include "sandboxes/SandboxInfo.h"
#include "widgets/RowsModel.h"

#include <QJsonObject>

namespace glovebox {

class CheckpointActions;

/// The moments that one sandbox can return to, or be copied from.
class CheckpointsPanel : public QWidget {
    Q_OBJECT

public:
    CheckpointsPanel(CheckpointActions &actions, QAction *take, const QString &sandboxId);

    void setSandbox(const SandboxInfo &sandbox);

private:
    static RowsModel<QJsonObject> *makeModel();
    QString selectedName() const;

    RowsModel<QJsonObject> *m_model;
    Table *m_table;
    QWidget *m_footer = nullptr;
};

} // namespace glovebox
