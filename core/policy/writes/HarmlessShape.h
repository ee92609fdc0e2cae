#pragma once

#include "policy/HostPattern.h"
#include "policy/writes/Names.h"

namespace glovebox {

class TomlValue;

/// A kind of request that changes nothing lasting, though its method could: a [[harmless]] table.
struct HarmlessShape {
    QString name;
    /// Every host, if empty.
    HostList hosts;
    /// How the path ends: its last segment or two. "/" is an endpoint that says nothing.
    NameList paths;
    /// The value of an action field, or the name of a button.
    NameList actions;
    /// One of these has a value in the body.
    NameList needs;
    NameList fields;
    /// Words that otherwise make a write.
    NameList verbs;
    /// Where the path alone names the shape, it may have more fields, such as a search's criteria.
    bool takesOtherFields = false;

    static Result<HarmlessShape> read(const TomlValue &table);
};

} // namespace glovebox
