#include "sandbox/text/ScreenText.h"

#include "action/ScreenText.h"
#include "elements/GuestTree.h"
#include "elements/Listing.h"
#include "elements/PixelReading.h"
#include "elements/TreeReading.h"
#include "ocr/ScreenReader.h"

namespace glovebox {

Task<Outcome> ScreenText::read(gesture::ReadScreen request, CancelToken cancel)
{
    const auto desktop = m_context->desktop;
    const auto rest = co_await desktop->look();
    if (!rest)
        co_return Outcome::of(rest.error());
    const QJsonObject untrusted =
        request.fromPixels ? QJsonObject() : co_await GuestTree::read(&desktop->helper(), cancel);
    const QImage frame = desktop->screen().frame();
    std::vector<ScreenWindow> windows = co_await runBlocking([&] { return windowsIn(untrusted, frame); });
    const bool hasTree = std::ranges::any_of(windows, &ScreenWindow::hasTree);
    const Result<bool> read = co_await m_context->reader->run([&windows, frame](TextReader &reader) {
        for (ScreenWindow &window : windows)
            readUndescribed(reader, frame, window);
        return true;
    });
    // If a person has taken over meanwhile, this may be what they typed.
    if (cancel.isCancelled() || m_context->control->isPrivate())
        co_return {Outcome::Status::Cancelled, "Cancelled."};
    if (!read && !hasTree)
        co_return Outcome::of(read.error());

    QStringList remarks{rest->remark, read ? QString() : "[Glovebox] Only windows with a tree could be read."};
    remarks.removeAll(QString());
    const QString ending = remarks.isEmpty() ? "" : '\n' + remarks.join('\n');
    co_return {.text =
                   listingOf(windows, request.query.raw(), request.maxLength - ending.size(), m_references) + ending,
               .details = {{"source", hasTree ? "tree" : "pixels"}}};
}

Task<Result<Action>> ScreenText::aim(Action action, CancelToken cancel)
{
    const Result<QPoint> point = co_await locate(*action.reference, cancel);
    if (cancel.isCancelled())
        co_return failure(ErrorKind::Cancelled, "Cancelled.");
    if (!point) {
        co_return failure(point.error().kind, "Nothing was done with ref %1: %2. Read the screen again.",
                          *action.reference, point.error().message);
    }
    co_return aimedAt(std::move(action), *point);
}

Task<Result<QPoint>> ScreenText::locate(int reference, CancelToken cancel)
{
    const auto desktop = m_context->desktop;
    const auto referent = m_references.find(reference);
    if (!referent)
        co_return badInput("read_screen has not given that number lately");
    if (const Element &element = referent->element(); !element.id.isEmpty()) {
        GB_CO_LET(const QPoint point, co_await GuestTree::locate(&desktop->helper(), element.id, element.name, cancel));
        if (!desktop->screen().frame().rect().contains(point))
            co_return badInput("it is no longer on the screen");
        co_return point;
    }
    GB_CO_LET(const QImage frame, co_await desktop->screen().freshFrame());
    const auto isShown = co_await m_context->reader->run(
        [frame, line = referent->line](TextReader &reader) { return isStillShown(reader, frame, *line); });
    if (!isShown.value_or(false))
        co_return badInput("its line no longer reads the same");
    co_return referent->element().bounds.center();
}

} // namespace glovebox
