// The inputs that several account forms share.
import {
  PasswordInput,
  TextInput,
  type PasswordInputProps,
  type TextInputProps,
} from "@mantine/core";

export function EmailField(props: TextInputProps) {
  return (
    <TextInput
      label="Email"
      inputMode="email"
      autoComplete="email"
      autoCapitalize="none"
      spellCheck={false}
      {...props}
    />
  );
}

export function PasswordField(props: PasswordInputProps) {
  return (
    <PasswordInput
      label="Password"
      autoComplete="current-password"
      aria-invalid={Boolean(props.error)}
      visibilityToggleButtonProps={{ "aria-label": "Show what is typed", tabIndex: 0 }}
      {...props}
    />
  );
}

export function NewPasswordField(props: PasswordInputProps) {
  const description = props.error ? undefined : "At least 10 characters.";
  return <PasswordField autoComplete="new-password" description={description} {...props} />;
}

export function CodeField(props: TextInputProps) {
  return (
    <TextInput
      label="Code"
      autoComplete="one-time-code"
      autoCapitalize="none"
      spellCheck={false}
      {...props}
    />
  );
}

export function checkEmail(email: string): string | null {
  return /^\S+@\S+$/.test(email.trim()) ? null : "Enter an address such as name@example.com.";
}

export function checkNewPassword(password: string): string | null {
  return new TextEncoder().encode(password).length < 10 ? "Use at least 10 characters." : null;
}
