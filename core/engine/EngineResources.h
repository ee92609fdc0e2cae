#pragma once

#include "engine/MemoryQueue.h"
#include "hypervisor/Hypervisor.h"
#include "image/ImageStore.h"
#include "keys/KeyService.h"

namespace glovebox {

/// What the engine shares out among its sandboxes. It outlives them.
struct EngineResources {
    explicit EngineResources(const Home &engineHome);

    Home home;
    Hypervisor hypervisor;
    ImageStore images;
    MemoryQueue memory;
    std::shared_ptr<KeyService> keys;
    /// glovebox-sandbox as it was when the engine started, whatever has been installed since.
    Descriptor sandboxProgram;

    // By image and state format.
    /// The saved starts that are being made.
    QSet<QString> startsInMaking;
    Notifier startMade;
    /// When a kind of VM last could not be saved or cloned.
    QHash<QString, Milliseconds> cloningFailed;
};

} // namespace glovebox
