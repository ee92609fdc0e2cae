#pragma once

#include "action/Call.h"
#include "action/Fields.h"
#include "action/Viewport.h"

namespace glovebox {

/// Reads a call to a tool by the name that Anthropic's blocks, MCP and REST all use: computer, read_screen, bash,
/// str_replace_based_edit_tool (or str_replace_editor), run_code, clipboard, file_transfer or record_context.
/// Empty for any other name.
std::optional<Call> parseToolCall(const QString &name, const QJsonObject &input, const Viewport &viewport);

/// The actions of the `computer` tool, in Anthropic's vocabulary.
QStringList computerActionNames();
Result<Action> parseComputerAction(const QString &action, const Fields &input, const Viewport &viewport);

} // namespace glovebox
