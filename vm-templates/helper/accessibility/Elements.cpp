#include "Elements.h"

#include "../Utf8.h"

namespace glovebox::helper {

namespace {

constexpr std::string_view childMark = "\uFFFC";
constexpr size_t longestText = 8000;

struct Element {
    std::string object;
    std::string_view role;
    Box bounds;
    atspi::States states;
    std::string name;
    bool hasText = false;
    std::optional<std::string> text;
    std::optional<double> number;
    int hiddenLength = 0;
    std::vector<std::string> menus;
    std::string choice;
    std::vector<std::string> children;
    /// The offsets of the text at two corners of what shows of it.
    int first = -1;
    int last = -1;
};

size_t countChildMarks(std::string_view text)
{
    size_t count = 0;
    for (size_t at = text.find(childMark); at != std::string_view::npos; at = text.find(childMark, at + 1))
        ++count;
    return count;
}

/// In some toolkits a group has text of its own, and the others complain of the question.
void askWhatGroupsHold(atspi::Questions &questions, Element &element)
{
    if (element.role == "group")
        questions.hasText(element.object, &element.hasText);
}

void askForContent(atspi::Questions &questions, Element &element)
{
    const std::string &object = element.object;
    if (element.role == "group") {
        element.role = "text";
        if (!element.hasText)
            return;
    }
    if (atspi::isProse(element.role) || element.role == "field")
        questions.text(object, &element.text);
    if (atspi::isProse(element.role))
        return;
    questions.name(object, &element.name);
    if (element.role != "link" && element.role != "image")
        questions.states(object, &element.states);
    if (element.role == "password")
        questions.length(object, &element.hiddenLength);
    else if (element.role == "slider" || element.role == "progress")
        questions.number(object, &element.number);
}

/// What the first answers make worth asking.
void askForDetails(atspi::Questions &questions, Element &element)
{
    constexpr size_t shortText = 600;
    const std::string &object = element.object;
    if (atspi::isPressable(element.role) && element.name.empty())
        questions.description(object, &element.name);
    // Only the kind that is typed into has a text. The other has a menu.
    if (element.role == "combobox" && element.states.has(atspi::State::Editable))
        questions.text(object, &element.text);
    else if (element.role == "combobox")
        questions.children(object, &element.menus);
    if (!element.text)
        return;
    const size_t marks = countChildMarks(*element.text);
    if (marks * childMark.size() == element.text->size() && element.role != "inline")
        element.text->clear();
    else if (marks > 0)
        questions.children(object, &element.children);
    if (const Box &box = element.bounds; element.text->size() > shortText) {
        constexpr int padding = 8;
        questions.offsetAt(object, box.x + padding, box.y + padding, &element.first);
        questions.offsetAt(object, box.x + padding, box.y + box.height - padding, &element.last);
    }
}

void askForChoice(atspi::Questions &questions, Element &element)
{
    if (!element.menus.empty())
        questions.selectedChild(element.menus.front(), &element.choice);
}

void askForNameOfChoice(atspi::Questions &questions, Element &element)
{
    if (!element.choice.empty())
        questions.name(element.choice, &element.text.emplace());
}

void keepVisibleText(Element &element)
{
    constexpr size_t longestLine = 300;
    std::string_view text = *element.text;
    if (element.last > element.first) {
        const size_t lastLine = firstCharacters(text, static_cast<size_t>(element.last)).size();
        const std::string_view rest = firstCharacters(text.substr(lastLine), longestLine);
        text = text.substr(0, lastLine + std::min(rest.find('\n'), rest.size()));
    }
    std::string_view above = firstCharacters(text, static_cast<size_t>(std::max(element.first, 0)));
    // Back to the start of its line, or at least of its word.
    const size_t lineStart = above.rfind('\n') + 1;
    above = above.substr(0, above.size() - lineStart < longestLine ? lineStart : above.rfind(' ') + 1);
    const auto childrenAbove = static_cast<long>(std::min(countChildMarks(above), element.children.size()));
    element.children.erase(element.children.begin(), element.children.begin() + childrenAbove);
    element.text = std::string(firstCharacters(text.substr(above.size()), longestText));
    element.children.resize(countChildMarks(*element.text));
}

Json statesOf(const Element &element)
{
    using atspi::State;
    Json states = Json::array();
    for (const auto &[state, word] : {std::pair{State::Focused, "focused"},
                                      {State::Checked, "checked"},
                                      {State::Pressed, "pressed"},
                                      {State::Selected, "selected"},
                                      {State::Expanded, "expanded"}}) {
        if (element.states.has(state))
            states.push_back(word);
    }
    if (element.states.bits != 0 && !element.states.has(State::Sensitive))
        states.push_back("disabled");
    if (element.hiddenLength > 0)
        states.push_back("filled");
    return states;
}

Json jsonOf(const atspi::Questions &questions, const Element &element)
{
    Json json{{"id", questions.idOf(element.object)}, {"role", element.role}, {"box", jsonOf(element.bounds)}};
    if (!element.name.empty())
        json["name"] = element.name;
    if (element.text)
        json["text"] = *element.text;
    if (element.number)
        json["number"] = *element.number;
    if (Json states = statesOf(element); !states.empty())
        json["states"] = std::move(states);
    for (const std::string &child : element.children)
        json["children"].push_back(questions.idOf(child));
    return json;
}

} // namespace

Json visibleElements(atspi::Questions &questions, const std::string &frame, const Box &area)
{
    std::vector<std::string> objects;
    const auto isWanted = [](std::string_view role) { return !role.empty(); };
    questions.matches(frame, atspi::State::Showing, isWanted, mostElements, &objects).ask();

    std::vector<Element> elements(objects.size());
    for (size_t index = 0; index < objects.size(); ++index) {
        Element &element = elements[index] = {objects[index]};
        questions.role(element.object, &element.role).bounds(element.object, &element.bounds);
    }
    questions.ask();
    for (Element &element : elements)
        element.bounds = element.bounds & area;
    // Text for screen readers alone is squeezed into a pixel.
    std::erase_if(elements, [](const Element &one) { return one.bounds.width < 3 || one.bounds.height < 3; });
    for (const auto askFor : {askWhatGroupsHold, askForContent, askForDetails, askForChoice, askForNameOfChoice}) {
        for (Element &element : elements)
            askFor(questions, element);
        questions.ask();
    }

    Json list = Json::array();
    for (Element &element : elements) {
        if (element.text)
            keepVisibleText(element);
        if (!atspi::isProse(element.role) || !element.text.value_or("").empty())
            list.push_back(jsonOf(questions, element));
    }
    return list;
}

std::string nameOf(atspi::Questions &questions, const std::string &object)
{
    std::string name;
    std::string description;
    questions.name(object, &name).description(object, &description).ask();
    return name.empty() ? description : name;
}

} // namespace glovebox::helper
