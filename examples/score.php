<?php
// Scores one essay with `aes serve`: php score.php ESSAY.txt [PROMPT]
// AES_URL says where the service is, and AES_KEY holds an API key or the start-up token.

/** Post to the service, and wait and try again while it is busy. */
function aes_post(string $path, array $body): array
{
    $headers = ['Content-Type: application/json'];
    if ($key = getenv('AES_KEY')) {
        $headers[] = "Authorization: Bearer $key";
    }
    $curl = curl_init((getenv('AES_URL') ?: 'http://localhost:8000') . $path);
    curl_setopt_array($curl, [
        CURLOPT_POSTFIELDS => json_encode($body, JSON_THROW_ON_ERROR),
        CURLOPT_HTTPHEADER => $headers,
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_TIMEOUT => 60,
    ]);
    for ($tries = 1; ; $tries++) {
        $text = curl_exec($curl);
        if ($text === false) {
            throw new RuntimeException(curl_error($curl));
        }
        $status = curl_getinfo($curl, CURLINFO_RESPONSE_CODE);
        if ($status !== 503 || $tries === 5) {
            break;
        }
        sleep(max(1, curl_getinfo($curl, CURLINFO_RETRY_AFTER)));
    }
    $answer = json_decode($text, true, flags: JSON_THROW_ON_ERROR);
    if ($status >= 400) {
        throw new RuntimeException("{$answer['error']['code']}: {$answer['error']['message']}");
    }
    return $answer;
}

$result = aes_post('/v1/score', ['text' => file_get_contents($argv[1]), 'prompt' => $argv[2] ?? null]);

echo 'Score: ', $result['score'] ?? 'none', "\n";
if ($result['needs_review']) {
    echo 'A person should look. ', implode(' ', $result['reasons']), "\n";
}
echo "Decided by {$result['model']}, revision {$result['revision']}, aes-sdk {$result['sdk_version']}\n";
