/** Public keys made for these tests. Their private halves were thrown away. */
export const [KEY_A, KEY_B, KEY_C] = [
  'AAAAC3NzaC1lZDI1NTE5AAAAIISSQ8GkcqPx0Ef8rQBWgYrdZS0UcbeuGZBYWOK02MmV',
  'AAAAC3NzaC1lZDI1NTE5AAAAIHA+led/0QdQm9KbVQ9/b5e+WzqzMYljtxEmHmmTzjZX',
  'AAAAC3NzaC1lZDI1NTE5AAAAIKKK+UgnNXJSgvXHZfa8Acic6g9VqMeec550hZatggae',
];
