#include "replay/SessionFiles.h"

#include "base/Process.h"
#include "widgets/Banner.h"
#include "widgets/CloseGuard.h"

#include <QFileDialog>

namespace glovebox {

void SessionFiles::choose(QWidget *parent, const QString &folder, const std::function<void(const QString &)> &onChosen)
{
    auto *picker = new QFileDialog(parent, tr("Choose a session"), folder, tr("Sessions (*.sqlite);;All files (*)"));
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(picker, &QFileDialog::fileSelected, parent, onChosen);
    picker->open();
}

void SessionFiles::exportAs(QWidget *parent, const QString &program, const QString &session, Banner *outcome)
{
    const QStringList formats{"sqlite", "html", "video", "har", "jsonl", "atif", "osworld"};
    const QStringList filters{tr("Session file, signed (*.sqlite)"),
                              tr("Report for any browser (*.html)"),
                              tr("Video (*.mp4)"),
                              tr("HTTP archive (*.har)"),
                              tr("JSON Lines (*.jsonl)"),
                              tr("ATIF trajectory, with pictures beside it (*.json)"),
                              tr("OSWorld trajectory, with pictures beside it (*.jsonl)")};
    const auto suffixOf = [](const QString &filter) { return filter.section("*.", -1).chopped(1); };
    auto *picker = new QFileDialog(parent, tr("Export the session"));
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setAcceptMode(QFileDialog::AcceptSave);
    picker->setNameFilters(filters);
    picker->setDefaultSuffix(suffixOf(filters.first()));
    picker->selectFile(QFileInfo(session).completeBaseName());
    QObject::connect(picker, &QFileDialog::filterSelected, picker,
                     [picker, suffixOf](const QString &filter) { picker->setDefaultSuffix(suffixOf(filter)); });
    QObject::connect(picker, &QFileDialog::fileSelected, parent, [=](const QString &path) {
        // An ending that was typed says more than the list does.
        const auto fits = [&](const QString &filter) { return suffixOf(filter) == QFileInfo(path).suffix(); };
        const auto named = std::ranges::find_if(filters, fits);
        const QString chosen = picker->selectedNameFilter();
        const QString format = formats.value(filters.indexOf(fits(chosen) || named == filters.end() ? chosen : *named));
        outcome->say(tr("Exporting…"), Tone::Muted);
        auto *work = new UnfinishedWork(parent, tr("An export is still being written, and may be left unfinished."));
        whenDone(runProgram(program, {"export", QFileInfo(session).absoluteFilePath(), path, "--format", format}, 6h),
                 parent, [path, outcome, work](const Result<QByteArray> &ran) {
                     delete work;
                     outcome->say(ran ? tr("Saved as %1.").arg(path) : lastGloveboxError(ran.error().message),
                                  ran ? Tone::Good : Tone::Danger);
                 });
    });
    picker->open();
}

} // namespace glovebox
