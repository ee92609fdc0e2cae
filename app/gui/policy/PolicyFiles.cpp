#include "policy/PolicyFiles.h"

#include <QCoreApplication>
#include <QFileDialog>
#include <QSettings>

namespace glovebox {

namespace {

constexpr auto recentPoliciesKey = "policies/recent";

QFileDialog *policyPicker(QWidget *parent, const QString &title, const QString &place, const PathHandler &then)
{
    const QString filters = QCoreApplication::translate("glovebox::PolicyFiles", "Policies (*.toml);;All files (*)");
    auto *picker = new QFileDialog(parent, title, place, filters);
    picker->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(picker, &QFileDialog::fileSelected, parent, then);
    return picker;
}

} // namespace

QStringList recentPolicies(const QSettings &settings)
{
    return settings.value(recentPoliciesKey).toStringList();
}

void notePolicyUsed(QSettings &settings, const QString &path)
{
    constexpr qsizetype maxKept = 6;
    QStringList paths = QStringList{path} + recentPolicies(settings);
    paths.removeDuplicates();
    settings.setValue(recentPoliciesKey, paths.mid(0, maxKept));
}

void pickPolicyToOpen(QWidget *parent, const QSettings &settings, const PathHandler &then)
{
    QFileDialog *picker = policyPicker(parent, QCoreApplication::translate("glovebox::PolicyFiles", "Choose a policy"),
                                       QFileInfo(recentPolicies(settings).value(0)).path(), then);
    picker->setFileMode(QFileDialog::ExistingFile);
    picker->open();
}

void pickPolicyToSave(QWidget *parent, const QString &offered, const PathHandler &then)
{
    QFileDialog *picker =
        policyPicker(parent, QCoreApplication::translate("glovebox::PolicyFiles", "Save the policy"), offered, then);
    picker->setAcceptMode(QFileDialog::AcceptSave);
    picker->setDefaultSuffix("toml");
    picker->open();
}

} // namespace glovebox
