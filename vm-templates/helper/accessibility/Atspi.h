#pragma once

#include "Program.h"
#include "Windows.h"

#include <functional>
#include <memory>

/// AT-SPI's calls, and their replies. An object is its path, and one that is gone has empty properties.
namespace glovebox::helper::atspi {

enum class State {
    Active = 1,
    Checked = 4,
    Editable = 7,
    Expanded = 10,
    Focused = 12,
    Pressed = 20,
    Selected = 23,
    Sensitive = 24,
    Showing = 25
};

struct States {
    uint32_t bits = 0;

    bool has(State state) const { return (bits >> static_cast<int>(state) & 1) != 0; }
};

/// Our word for one of AT-SPI's roles. Empty for what only holds other things.
std::string_view roleName(uint32_t role);
/// Whether a click on it does something, and its name says what.
bool isPressable(std::string_view role);
/// Whether it is read by its text, and not by its name.
bool isProse(std::string_view role);

/// Questions for one program, which are sent together by ask(). Each fills in its last argument then.
class Questions {
public:
    Questions(std::shared_ptr<Program> program, Clock::time_point deadline)
        : m_program(std::move(program)), m_deadline(deadline)
    {
    }

    /// Throws if the deadline passes.
    void ask();
    /// What the host knows the object by. No other program's object ever has it.
    std::string idOf(const std::string &object) const { return std::to_string(m_program->number()) + object; }

    Questions &role(const std::string &object, std::string_view *role);
    Questions &states(const std::string &object, States *states);
    Questions &bounds(const std::string &object, Box *bounds);
    Questions &name(const std::string &object, std::string *name);
    Questions &description(const std::string &object, std::string *description);
    Questions &hasText(const std::string &object, bool *hasText);
    /// It stays unset if the object cannot have text. Each child stands in it as U+FFFC.
    Questions &text(const std::string &object, std::optional<std::string> *text);
    Questions &length(const std::string &object, int *characters);
    Questions &offsetAt(const std::string &object, int x, int y, int *offset);
    Questions &number(const std::string &object, std::optional<double> *number);
    Questions &documentAttribute(const std::string &object, const char *attribute, std::string *value);

    Questions &parent(const std::string &object, std::string *parent);
    Questions &children(const std::string &object, std::vector<std::string> *children);
    Questions &selectedChild(const std::string &object, std::string *child);
    Questions &childAt(const std::string &object, int x, int y, std::string *child);
    /// The pages that a browser's window shows.
    Questions &embedded(const std::string &object, std::vector<std::string> *documents);
    /// The descendants with that state, if any, and one of those roles, in reading order. The program searches by
    /// itself.
    Questions &matches(const std::string &object, std::optional<State> state, bool (*isWanted)(std::string_view role),
                       size_t most, std::vector<std::string> *found);

private:
    using Take = std::function<void(dbus::Reader &)>;

    Questions &call(const std::string &object, const std::string &interface, const char *member, const char *signature,
                    const dbus::Writer &arguments, const char *returns, Take take);
    Questions &property(const std::string &object, const std::string &interface, const char *name, const char *type,
                        const Take &take);

    std::shared_ptr<Program> m_program;
    Clock::time_point m_deadline;
    std::vector<dbus::Message> m_calls;
    std::vector<std::pair<const char *, Take>> m_takers;
};

} // namespace glovebox::helper::atspi
