export async function saveAccount(form) {
  const response = await fetch('/account', { method: 'POST', body: new FormData(form) });
  if (response.status === 401) {
    window.location.assign('/login');
    return;
  }
  document.getElementById('notice').textContent = response.ok ? 'Saved' : 'Could not save';
}
