#pragma once

#include <QTableView>

namespace glovebox {

class GridModel;

/// The arrow keys move from cell to cell. Enter and a double click activate one.
class GridView : public QTableView {
    Q_OBJECT

public:
    explicit GridView(GridModel *model);
};

} // namespace glovebox
