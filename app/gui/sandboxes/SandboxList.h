#pragma once

#include <QListView>

namespace glovebox {

class SandboxModel;

/// The sidebar's list. A sandbox that waits for a person is amber.
class SandboxList : public QListView {
    Q_OBJECT

public:
    explicit SandboxList(SandboxModel &model);

protected:
    void paintEvent(QPaintEvent *event) override;
};

} // namespace glovebox
