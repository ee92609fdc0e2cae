#pragma once

#include "engine/SandboxManager.h"

namespace glovebox {

/// One client's links to the sandboxes that it has called and that have not ended.
class SandboxLinks : public QObject {
public:
    explicit SandboxLinks(const SandboxManager *sandboxes)
    {
        connect(sandboxes, &SandboxManager::changed, this,
                [this] { std::erase_if(m_links, [](const auto &link) { return link.first->ending().has_value(); }); });
    }

    Result<std::shared_ptr<RpcClient>> to(const SandboxManager::Handle &sandbox)
    {
        if (const auto known = m_links.find(sandbox); known != m_links.end() && known->second->isOpen())
            return known->second;
        GB_LET(m_links[sandbox], sandbox->openLink());
        return m_links[sandbox];
    }

    void close() { m_links.clear(); }

private:
    std::map<SandboxManager::Handle, std::shared_ptr<RpcClient>> m_links;
};

} // namespace glovebox
