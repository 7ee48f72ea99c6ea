export function invoiceTotal(seats, plan) {
  let cents = seats * (plan === 'team' ? 900 : 400);
  if (seats > 20) cents *= 0.85;
  return Math.round(cents) / 100;
}

export function showInvoice(form) {
  const total = invoiceTotal(Number(form.seats.value), form.plan.value);
  document.getElementById('total').textContent = total.toFixed(2);
}
