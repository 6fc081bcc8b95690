#include "host/encryption.hpp"

#include <fcntl.h>
#include <linux/fscrypt.h>
#include <sys/ioctl.h>

#include <cstring>

namespace sublet::host {

Result<> unlock_folder(const Path& folder, std::string_view key) {
  if (key.size() != FSCRYPT_MAX_KEY_SIZE)
    return internal("the key for {} is missing", folder.native());
  const Descriptor opened = TRY(open_file(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  alignas(fscrypt_add_key_arg) std::array<char, sizeof(fscrypt_add_key_arg) + FSCRYPT_MAX_KEY_SIZE>
      room{};
  auto* added = reinterpret_cast<fscrypt_add_key_arg*>(room.data());
  added->key_spec.type = FSCRYPT_KEY_SPEC_TYPE_IDENTIFIER;
  added->raw_size = key.size();
  std::memcpy(room.data() + sizeof(fscrypt_add_key_arg), key.data(), key.size());
  if (ioctl(opened.get(), FS_IOC_ADD_ENCRYPTION_KEY, added) != 0)
    return system_failure("unlock", folder.native());
  fscrypt_policy_v2 policy{.version = FSCRYPT_POLICY_V2,
                           .contents_encryption_mode = FSCRYPT_MODE_AES_256_XTS,
                           .filenames_encryption_mode = FSCRYPT_MODE_AES_256_CTS,
                           .flags = FSCRYPT_POLICY_FLAGS_PAD_32};
  std::memcpy(policy.master_key_identifier, added->key_spec.u.identifier,
              FSCRYPT_KEY_IDENTIFIER_SIZE);
  fscrypt_get_policy_ex_arg has{.policy_size = sizeof has.policy};
  if (ioctl(opened.get(), FS_IOC_GET_ENCRYPTION_POLICY_EX, &has) == 0) {
    if (std::memcmp(has.policy.v2.master_key_identifier, policy.master_key_identifier,
                    FSCRYPT_KEY_IDENTIFIER_SIZE) == 0)
      return {};
    return internal("{} is under another key", folder.native());
  }
  if (ioctl(opened.get(), FS_IOC_SET_ENCRYPTION_POLICY, &policy) == 0) return {};
  return system_failure("encrypt", folder.native());
}

}  // namespace sublet::host
