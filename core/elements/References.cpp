#include "elements/References.h"

#include "base/Text.h"

namespace glovebox {

int References::add(const Referent &referent)
{
    const Element &element = referent.element();
    QString key = element.id + ' ' + element.role + ' ' + (element.isText() ? QString() : element.name);
    if (element.id.isEmpty()) {
        // Only its neighbours tell one row's "Delete" from the next one's, which may take its place.
        key = formatted("%1,%2", element.bounds.x(), element.bounds.y());
        for (const Element &neighbour : *referent.line)
            key += ' ' + neighbour.name;
    }
    if (!m_numbers.contains(key))
        m_numbers.insert(key, new int(++m_lastNumber));
    const int number = *m_numbers.object(key);
    // An element of a tree needs no neighbours, and a hostile guest could make them large.
    const Element bare{element.id, element.role, element.isText() ? QString() : element.name};
    m_referents.insert(
        number, new Referent(element.id.isEmpty() ? referent : Referent{std::make_shared<const ElementLine>(1, bare)}));
    return number;
}

std::optional<References::Referent> References::find(int number) const
{
    const Referent *referent = m_referents.object(number);
    return referent ? std::optional(*referent) : std::nullopt;
}

void References::forgetAll()
{
    m_numbers.clear();
    m_referents.clear();
}

} // namespace glovebox
