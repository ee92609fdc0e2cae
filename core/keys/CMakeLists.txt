glovebox_library(keys
    PUBLIC glovebox_http glovebox_record glovebox_secrets glovebox_vault
    PRIVATE OpenSSL::Crypto)
