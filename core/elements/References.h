#pragma once

#include "elements/Element.h"

#include <QCache>

#include <memory>

namespace glovebox {

/// The numbers by which an agent names the elements that it was shown lately. A number never comes to mean another.
class References {
public:
    struct Referent {
        std::shared_ptr<const ElementLine> line;
        size_t index = 0;

        const Element &element() const { return line->at(index); }
    };

    /// The same element keeps its number.
    int add(const Referent &referent);
    /// Empty once it is forgotten.
    std::optional<Referent> find(int number) const;
    void forgetAll();

private:
    static constexpr qsizetype maxRemembered = 3000;

    int m_lastNumber = 0;
    QCache<QString, int> m_numbers{maxRemembered};
    QCache<int, Referent> m_referents{maxRemembered};
};

} // namespace glovebox
