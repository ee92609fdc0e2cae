#pragma once

#include "templates/TemplateEntry.h"
#include "widgets/RowsModel.h"

#include <QDialog>

namespace glovebox {

class Banner;
class BuildBar;
class EngineLink;
class Label;
class TemplateCatalog;
struct Surroundings;

/// Lists, builds and removes templates. It deletes itself when closed.
class TemplatesDialog : public QDialog {
    Q_OBJECT

public:
    TemplatesDialog(const Surroundings &surroundings, QWidget *parent);

Q_SIGNALS:
    void sandboxWanted(const QString &templateName);

protected:
    void changeEvent(QEvent *event) override;

private:
    static RowsModel<TemplateEntry> *makeModel(const TemplateCatalog &catalog);
    void layOut(const QString &ownFolder);
    TemplateEntry selected() const;
    void takeListing();
    void refresh();
    void build();
    void confirmRemoval();

    EngineLink &m_engine;
    TemplateCatalog &m_catalog;
    RowsModel<TemplateEntry> *m_rows;
    Table *m_table;
    Label *m_note;
    BuildBar *m_bar;
    Banner *m_outcome;
    QPushButton *m_use;
    QPushButton *m_build;
    QPushButton *m_remove;
};

} // namespace glovebox
