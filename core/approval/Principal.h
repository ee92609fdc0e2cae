#pragma once

#include "base/Text.h"

namespace glovebox {

/// Who decides or steps in. Without an account it is nobody: time ran out, or Glovebox did it by itself.
struct Principal {
    /// The `client` of a decision that a passkey signed, whose `account` is the name that it was paired under.
    static constexpr auto passkey = "passkey";

    /// As the kernel names the peer of the operator socket.
    QString account;
    /// The program that they used, by its own word, such as "window".
    QString client;

    bool isSomeone() const { return !account.isEmpty(); }
    /// The approvals window, which may only watch and decide.
    bool onlyDecides() const { return client == "approvals"; }
    /// `glovebox web`, which may only watch, halt and carry signatures.
    bool servesPage() const { return client == "web"; }
    bool isAtWindow() const { return client == "window" || onlyDecides(); }
    /// For the log, such as "alice (window)".
    QString name() const { return client.isEmpty() ? account : formatted("%1 (%2)", account, client); }
};

} // namespace glovebox
