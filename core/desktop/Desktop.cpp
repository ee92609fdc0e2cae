#include "desktop/Desktop.h"

#include "base/Clock.h"
#include "desktop/GuestTools.h"
#include "rpc/UnixSocket.h"
#include "screen/Picture.h"

namespace glovebox {

namespace {

constexpr Milliseconds maxBootTime = 5min;
constexpr Milliseconds maxWaitForAddressBar = 10s;
constexpr Milliseconds maxSettleAfterBootTime = 1s;
constexpr int slownessOfNewBrowser = 4;
constexpr Milliseconds maxWaitForOptionalHelper = 3s;

Task<Outcome> outcomeOfInput(Task<Result<>> input)
{
    const Result<> result = co_await input;
    co_return result ? Outcome() : Outcome::of(result.error());
}

Task<Outcome> outcomeOfWait(Milliseconds duration, CancelToken cancel)
{
    co_return co_await sleepFor(duration, cancel) ? Outcome() : Outcome{Outcome::Status::Cancelled, "Cancelled."};
}

Task<Outcome> immediateOutcome(Outcome outcome)
{
    co_return outcome;
}

} // namespace

Task<Result<std::shared_ptr<Desktop>>> Desktop::attach(std::shared_ptr<Machine> machine, QSize screenSize,
                                                       QString savedState)
{
    Parts parts{.machine = machine};
    GB_CO_LET(parts.console, connectToSocket(machine->files().consoleSocket()));
    GB_CO_LET(parts.helper, connectToSocket(machine->files().helperSocket()));
    // After connecting, so that the guest finds its ports as open as it left them.
    if (!savedState.isEmpty())
        GB_CO_TRY(co_await machine->loadState(savedState));
    GB_CO_LET(parts.display, (co_await machine->openDisplay()).map(adoptSocket));
    co_return std::make_shared<Desktop>(std::move(parts), screenSize);
}

Desktop::Desktop(Parts parts, QSize screenSize)
    : m_machine(std::move(parts.machine)),
      m_initialSize(screenSize),
      m_screen(std::make_shared<Screen>(std::move(parts.display))),
      m_helper(std::move(parts.helper)),
      m_console(std::make_unique<ConsoleTail>(std::move(parts.console))),
      m_input([this](InputEvents events) { return m_machine->sendInput(std::move(events)); }, &m_helper, screenSize)
{
}

Task<Result<>> Desktop::waitUntilReady(CancelToken cancel)
{
    const auto self = shared_from_this();
    // Nothing tells when an imported disk has booted, so its first frame will do.
    const Result<> ready = m_helper.isOptional() ? Result<>() : co_await m_helper.waitUntilReady(maxBootTime, cancel);
    if (!ready) {
        const QString console = m_console->text();
        co_return failure(ready.error().kind, "The desktop did not come up. %1%2", ready.error().message,
                          console.isEmpty() ? QString() : "\nThe guest's console ended with:\n" + console);
    }
    GB_CO_TRY(co_await m_screen->settledFrame(maxSettleAfterBootTime));
    m_initialSize = {};
    co_return {};
}

Task<Result<>> Desktop::renew(Renewal renewal, CancelToken cancel)
{
    const auto self = shared_from_this();
    if (m_helper.isOptional())
        std::ignore = co_await m_helper.awaitArrival(maxWaitForOptionalHelper, cancel);
    else
        GB_CO_TRY(co_await m_helper.renew(renewal, cancel));
    if (m_screen->frame().isNull())
        GB_CO_TRY(co_await m_screen->freshFrame());
    m_initialSize = {};
    co_return {};
}

void Desktop::takeOver(Desktop &other)
{
    m_machine = other.m_machine;
    m_helper.takeOver(other.m_helper);
    std::swap(m_console, other.m_console);
    m_input.assume(other.m_input.state());
    m_screen->takeOver(*other.m_screen);
}

Task<Outcome> Desktop::perform(Action action, std::optional<ScreenshotFormat> format, CancelToken cancel)
{
    const auto self = shared_from_this();
    const auto underWay = action.givesInput() ? m_settler.beginInput() : nullptr;
    if (action.givesInput())
        co_await m_input.begin(viewport().screen, cancel);
    Outcome outcome;
    for (const Gesture &gesture : action.gestures) {
        // Firefox offers a shortcut to the page first, and until it has the answer, that is where text goes.
        if (std::holds_alternative<gesture::Type>(gesture) &&
            std::holds_alternative<gesture::FocusBrowser>(action.gestures.front()))
            co_await waitForIdleGuest(maxWaitForAddressBar, cancel);
        outcome = cancel.isCancelled() ? Outcome{Outcome::Status::Cancelled, "Cancelled."}
                                       : co_await performGesture(gesture, cancel);
        if (!outcome.isDone())
            co_return outcome;
    }
    if (action.givesInput() && !m_input.isConfirmed() && !m_helper.isOptional())
        outcome.text = "The input was sent, but the guest's helper did not confirm that it arrived.";
    if (!action.givesInput() && !format)
        co_return outcome;

    const auto rest = co_await (action.givesInput() ? m_settler.afterInput(cancel) : m_settler.beforeLook());
    if (!rest) {
        co_return {Outcome::Status::Failed,
                   (action.isPassive() ? "" : "The action was performed, but there is no picture. ") +
                       rest.error().message};
    }
    if (format) {
        const auto *zoom = std::get_if<gesture::Zoom>(&action.gestures.back());
        outcome = co_await withPictureOf(*rest, zoom ? std::optional(zoom->region) : std::nullopt, outcome, *format);
    }
    co_return outcome;
}

Task<Result<>> Desktop::openPage(QUrl url, CancelToken cancel)
{
    const auto self = shared_from_this();
    const auto underWay = m_settler.beginInput();
    GB_CO_TRY(co_await m_helper.call("browser.open", {{"url", url.toString(QUrl::FullyEncoded)}},
                                     {.timeout = maxBootTime, .cancel = cancel}));
    GB_CO_TRY(co_await m_settler.afterInput(cancel, slownessOfNewBrowser));
    co_return {};
}

Task<Outcome> Desktop::withAgentPicture(Outcome outcome, ScreenshotFormat format)
{
    const auto self = shared_from_this();
    if (const auto rest = co_await m_settler.beforeLook())
        outcome = co_await withPictureOf(*rest, std::nullopt, outcome, format);
    co_return outcome;
}

Task<Result<QByteArray>> Desktop::screenshot()
{
    const auto self = shared_from_this();
    GB_CO_LET(const QImage frame, co_await m_screen->freshFrame());
    co_return co_await m_encoder.run([&frame] { return encodePng(frame, frame.rect(), frame.size()); });
}

Viewport Desktop::viewport() const
{
    // While the guest boots, the screen has the firmware's size.
    return Viewport::of(m_initialSize.isEmpty() ? m_screen->frame().size() : m_initialSize, m_largestPicture);
}

Task<Outcome> Desktop::performGesture(Gesture gesture, CancelToken cancel)
{
    const auto dispatch = [&]<typename Kind>(const Kind &one) {
        if constexpr (requires { m_input.perform(one); }) {
            return outcomeOfInput(m_input.perform(one));
        } else if constexpr (requires { runGuestTool(&m_helper, one, cancel); }) {
            return runGuestTool(&m_helper, one, cancel);
        } else if constexpr (std::is_same_v<Kind, gesture::Wait>) {
            return outcomeOfWait(one.duration, cancel);
        } else if constexpr (std::is_same_v<Kind, gesture::FindPointer>) {
            const QPoint at = viewport().toPicture(m_input.pointer());
            return immediateOutcome({.text = formatted("X=%1,Y=%2", at.x(), at.y())});
        } else if constexpr (std::is_same_v<Kind, gesture::Carry>) {
            return immediateOutcome({Outcome::Status::Failed, "A transfer goes through the policy's own gate."});
        } else if constexpr (std::is_same_v<Kind, gesture::Cdp>) {
            return immediateOutcome({Outcome::Status::Failed, "A CDP command goes over its own connection."});
        } else {
            static_assert(std::is_same_v<Kind, gesture::Screenshot> || std::is_same_v<Kind, gesture::Zoom> ||
                          std::is_same_v<Kind, gesture::ReadScreen> || std::is_same_v<Kind, gesture::Claim>);
            return immediateOutcome({});
        }
    };
    return std::visit(dispatch, gesture);
}

Task<> Desktop::waitForIdleGuest(Milliseconds longest, CancelToken cancel)
{
    if (!m_helper.isSilent()) {
        std::ignore = co_await m_helper.call("idle", {{"timeoutMs", qint64(longest.count())}},
                                             {.timeout = longest + 1s, .cancel = cancel});
    }
}

Task<Outcome> Desktop::withPictureOf(Settler::Rest rest, std::optional<QRect> zoom, Outcome outcome,
                                     ScreenshotFormat format)
{
    outcome.settled = rest.isSettled;
    if (!outcome.text.contains(rest.remark))
        outcome.text += (outcome.text.isEmpty() ? "" : "\n\n") + rest.remark;
    QImage frame = std::move(rest.frame);
    const QSize budget = Viewport::of(frame.size(), m_largestPicture).picture;
    const QRect region = zoom.value_or(frame.rect());
    const QSize size = zoom ? region.size().scaled(budget, Qt::KeepAspectRatio).expandedTo({1, 1}) : budget;
    return m_encoder.run([frame = std::move(frame), region, size, format, outcome = std::move(outcome)]() mutable {
        outcome.png = encodePng(frame, region, size);
        const auto encode = format == ScreenshotFormat::Png ? encodeCoarsePng : encodeJpeg;
        outcome.compact = outcome.png.size() > largestPictureForModel
                              ? encode(frame, region, size, largestPictureForModel)
                              : QByteArray();
        return outcome;
    });
}

} // namespace glovebox
