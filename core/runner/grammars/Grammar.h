#pragma once

#include "pyautogui/PyAutoGui.h"
#include "runner/Protocol.h"
#include "runner/grammars/Space.h"

namespace glovebox {

/// How a family of models is asked, and how it writes its actions.
struct Grammar {
    QString family;
    Result<Reply> (*reader)(const QString &, Grammar &) = nullptr;
    Space space;
    bool takesSystemMessage = true;
    // What the model's earlier code has left behind.
    QPoint pointer;
    std::optional<gesture::Type> clipboard;

    /// One of grammarNames(), for screenshots of this size.
    static Result<Grammar> named(const QString &name, QSize picture);

    QString prompt() const;
    /// If any of it cannot be read, none of it is done.
    Reply read(const QString &untrusted);
    /// As the model expects to see its own earlier text.
    QString asRemembered(QString untrusted) const;
};

// Each turns a model's text into inputs of the `computer` tool, or key_down and key_up. Nothing is ever executed.
Result<Reply> readQwenReply(const QString &untrusted, Grammar &grammar);
Result<Reply> readUiTarsReply(const QString &untrusted, Grammar &grammar);
Result<Reply> readPyAutoGuiReply(const QString &untrusted, Grammar &grammar);

/// Positive is up, or right.
QJsonObject wheelAction(int notches, bool isSideways);

} // namespace glovebox
